import { z } from 'zod';

const strings = z.record(z.string(), z.string());

/** Loose throughout, so that an object that is sent back keeps the fields that Veranda does not know. */
export const kubeObject = z.looseObject({
  metadata: z.looseObject({
    name: z.string(),
    uid: z.string().default(''),
    resourceVersion: z.string().default(''),
    creationTimestamp: z.string().nullish(),
    labels: strings.optional(),
    annotations: strings.optional(),
  }),
});

export type KubeObject = z.infer<typeof kubeObject>;

export const conditions = z
  .array(
    z.looseObject({
      type: z.string(),
      status: z.string(),
      reason: z.string().optional(),
      message: z.string().optional(),
    }),
  )
  .optional();

/** Go writes an empty list as null. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.object({ items: z.array(item).nullish() }).transform(({ items }) => items ?? []);
}

/** The path of a collection, or of an object in it. Names are encoded, so none can reach another path. */
export function pathTo(apiVersion: string, namespace: string | undefined, ...names: string[]): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  const steps = [root, ...apiVersion.split('/'), ...(namespace ? ['namespaces', namespace] : []), ...names];
  // A URL resolves dot segments, even encoded ones. No object has such a name.
  return steps.map((step) => `/${/^\.*$/.test(step) ? `~${step}` : encodeURIComponent(step)}`).join('');
}
