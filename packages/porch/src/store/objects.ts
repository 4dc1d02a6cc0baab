import { conditions, kubeObject } from '@veranda/store';
import { z } from 'zod';

const named = z.looseObject({ name: z.string().optional() }).optional();
// Unlike z.record, this keeps a file named `__proto__`.
const strings = z.custom<Record<string, string>>(
  (value) => typeof value === 'object' && value !== null && Object.values(value).every((it) => typeof it === 'string'),
  'Expected a map of strings',
);
const lock = z
  .looseObject({
    git: z
      .object({ repo: z.string(), directory: z.string(), ref: z.string(), commit: z.string() })
      .partial()
      .optional(),
  })
  .nullish();

const task = z.looseObject({
  init: z.looseObject({ description: z.string().optional() }).optional(),
  edit: z.looseObject({ sourceRef: named }).optional(),
  upgrade: z.looseObject({ localPackageRevisionRef: named }).optional(),
});

export const packageRevision = kubeObject.extend({
  metadata: kubeObject.shape.metadata.extend({
    ownerReferences: z.array(z.looseObject({ kind: z.string() })).optional(),
  }),
  spec: z.looseObject({
    repository: z.string(),
    packageName: z.string().default(''),
    workspaceName: z.string().default(''),
    /** A string such as `v1` or `main` up to Porch v4.0.0, and a number since. */
    revision: z.union([z.int(), z.string()]).optional(),
    lifecycle: z.enum(['Draft', 'Proposed', 'Published', 'DeletionProposed']).default('Draft'),
    tasks: z.array(task).optional(),
    readinessGates: z.array(z.looseObject({ conditionType: z.string() })).optional(),
    packageMetadata: z.looseObject({ labels: strings.optional(), annotations: strings.optional() }).optional(),
  }),
  status: z
    .looseObject({
      upstreamLock: lock,
      selfLock: lock,
      publishedBy: z.string().optional(),
      publishTimestamp: z.string().nullish(),
      conditions,
    })
    .optional(),
});

export type PackageRevision = z.infer<typeof packageRevision>;

export const revisionResources = kubeObject.extend({ spec: z.looseObject({ resources: strings.default({}) }) });

export const repositoryObject = kubeObject.extend({
  spec: z
    .looseObject({
      description: z.string().optional(),
      deployment: z.boolean().optional(),
      git: z.looseObject({ repo: z.string(), secretRef: named }).optional(),
      sync: z.looseObject({ runOnceAt: z.string().nullish() }).optional(),
    })
    .default({}),
  status: z.looseObject({ conditions, lastFullSyncTime: z.string().nullish() }).optional(),
});

export type RepositoryObject = z.infer<typeof repositoryObject>;
