import { type Files, filesFromTexts, groupBy, textOf, textsOf, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import type { KubeClient, KubeRequest } from '../cluster/kube-client';
import { KubeError } from '../cluster/kube-error';
import { pathTo } from '../cluster/kube-object';
import { LiveList } from '../cluster/live-list';
import { MIB } from '../limits';
import type { Lifecycle, RevisionKey, Write } from '../package-store';
import { staleVersion } from '../rules';
import { type PackageRevision, packageRevision, revisionResources } from './objects';

/** A revision's files at one of Porch's versions. */
export interface Content {
  readonly resourceVersion: string;
  readonly files: Files;
  /** Porch's words, if it saved the files although their render failed. */
  readonly renderFailure?: string;
}

type Writer = Pick<Write, 'key' | 'actor'>;

const API_VERSION = 'porch.kpt.dev/v1alpha1';
const SAVE_ANYWAY = 'porch.kpt.dev/push-on-render-failure';
const MOST_BYTES = 6 * MIB;
/** What a request holds besides the files. */
const ENVELOPE_BYTES = 1024;
/** Porch allows itself 290 s, since a render may have to start pods. */
const WRITE_TIMEOUT_MS = 300_000;

/** Porch's aggregated API in one namespace. It never sends `dryRun`, which Porch would ignore and write. */
export class PorchApi {
  /** One watch serves all the repositories of the namespace. */
  readonly revisions: LiveList<PackageRevision>;
  #grouped: { readonly of: unknown; readonly groups: Map<string, PackageRevision[]> } | undefined;

  constructor(
    private readonly client: KubeClient,
    readonly namespace: string,
  ) {
    this.revisions = new LiveList(client, this.#path('packagerevisions'), packageRevision);
  }

  revisionsOf(repository: string): readonly PackageRevision[] {
    const { items } = this.revisions;
    if (this.#grouped?.of !== items) {
      this.#grouped = { of: items, groups: groupBy(items.values(), ({ spec }) => spec.repository) };
    }
    return this.#grouped.groups.get(repository) ?? [];
  }

  /** Reads one repository's revisions again, or those of one of its packages. */
  relist(repository: string, packageName?: string): Promise<void> {
    const terms = { 'spec.repository': repository, ...(packageName && { 'spec.packageName': packageName }) };
    return this.revisions.relist({
      fieldSelector: Object.entries(terms)
        .map(([field, value]) => `${field}=${value.replace(/[\\,=]/g, '\\$&')}`)
        .join(','),
      covers: ({ spec }) => spec.repository === repository && (!packageName || spec.packageName === packageName),
    });
  }

  async pull({ metadata: { name } }: PackageRevision): Promise<Content> {
    return contentOf(await this.client.call(this.#path('packagerevisionresources', name), revisionResources));
  }

  /** With `source`, a copy of that published revision; without, a new package. */
  create(repository: string, write: Writer, source: string | undefined): Promise<PackageRevision> {
    const task = source ? { type: 'edit', edit: { sourceRef: { name: source } } } : { type: 'init', init: {} };
    const body = {
      apiVersion: API_VERSION,
      kind: 'PackageRevision',
      metadata: { namespace: this.namespace, annotations: { [SAVE_ANYWAY]: 'true' } },
      spec: {
        repository,
        packageName: write.key.package,
        workspaceName: write.key.workspace,
        lifecycle: 'Draft',
        tasks: [task],
      },
    };
    return this.#write(write, ['packagerevisions'], packageRevision, { method: 'POST', body });
  }

  /** Answers with what Porch made of the files, which it reformats and renders. */
  async push(write: Writer, draft: PackageRevision, files: Files): Promise<Content> {
    const { name, resourceVersion, annotations } = draft.metadata;
    const body = {
      apiVersion: API_VERSION,
      kind: 'PackageRevisionResources',
      metadata: { name, namespace: this.namespace, resourceVersion },
      spec: { resources: textsOf(files) },
    };
    try {
      const path = ['packagerevisionresources', name];
      return contentOf(await this.#write(write, path, revisionResources, { method: 'PUT', body }));
    } catch (error) {
      const said = error instanceof VerandaError ? String(error.details.porch) : '';
      if (said.includes('pushed to remote despite render failure')) {
        return { ...(await this.pull(draft)), renderFailure: said };
      }
      if (!said.includes('NOT pushed to remote') || annotations?.[SAVE_ANYWAY] !== undefined) throw error;
      // Another tool began this draft. Marking it costs a render and a commit, so it waits until it is needed.
      const metadata = { ...draft.metadata, annotations: { ...annotations, [SAVE_ANYWAY]: 'true' } };
      const marked = await this.#update(write, { ...draft, metadata }).catch(() => Promise.reject(error));
      return this.push(
        write,
        { ...marked, metadata: { ...marked.metadata, annotations: metadata.annotations } },
        files,
      );
    }
  }

  /** Decisions on a proposal go through `approval`, the subresource that RBAC reserves for approvers. */
  move(write: Writer, revision: PackageRevision, lifecycle: Lifecycle): Promise<PackageRevision> {
    const isDecision = lifecycle === 'Published' || lifecycle === 'Draft';
    const moved = { ...revision, spec: { ...revision.spec, lifecycle } };
    return this.#update(write, moved, ...(isDecision ? ['approval'] : []));
  }

  async remove(write: Writer, { metadata }: PackageRevision): Promise<void> {
    await this.#write(write, ['packagerevisions', metadata.name], z.unknown(), { method: 'DELETE' });
  }

  #update(write: Writer, revision: PackageRevision, ...subresource: string[]): Promise<PackageRevision> {
    const body = { ...revision, apiVersion: API_VERSION, kind: 'PackageRevision' };
    const path = ['packagerevisions', revision.metadata.name, ...subresource];
    return this.#write(write, path, packageRevision, { method: 'PUT', body });
  }

  #write<T>({ key, actor }: Writer, path: string[], answer: z.ZodType<T>, request: KubeRequest): Promise<T> {
    return this.client
      .call(this.#path(...path), answer, { ...request, actor, timeoutMs: WRITE_TIMEOUT_MS })
      .catch((error: unknown) => Promise.reject(explain(key, error)));
  }

  #path(...names: string[]): string {
    return pathTo(API_VERSION, this.namespace, ...names);
  }
}

/** Refuses what Porch's map of texts cannot carry, before anything is written. */
export function checkPushable(files: Files): void {
  for (const [path, file] of files) {
    if (textOf(file) !== undefined) continue;
    const what = file.mode === 'symlink' || file.mode === 'submodule' ? `a ${file.mode}` : 'binary';
    const message = `${path} is ${what}, and Porch keeps only text files. Leave it out, or use a git repository.`;
    throw new VerandaError('invalid', 'porch-text-only', message, { path });
  }
  const bytes = Buffer.byteLength(JSON.stringify(textsOf(files))) + ENVELOPE_BYTES;
  if (bytes <= MOST_BYTES) return;
  const message = `The package takes ${(bytes / MIB).toFixed(1)} MiB to send, and Porch accepts ${MOST_BYTES / MIB} MiB. Split it, or use a git repository.`;
  throw new VerandaError('too-large', 'porch-too-large', message);
}

function contentOf({ metadata, spec }: z.infer<typeof revisionResources>): Content {
  return { resourceVersion: metadata.resourceVersion, files: filesFromTexts(spec.resources) };
}

/** Porch answers 500 to most things that it refuses, and only the text tells them apart. */
function explain(key: RevisionKey, error: unknown): unknown {
  if (!(error instanceof KubeError) || [401, 502, 503, 504].includes(error.status)) return error;
  const porch = error.said.replace(/^Internal error occurred: /, '');
  if (porch.includes('the object has been modified')) return staleVersion(key);
  const kind = error.status === 500 ? 'conflict' : error.kind;
  return new VerandaError(kind, 'porch-refused', `Porch refused this: ${porch}`, { porch });
}
