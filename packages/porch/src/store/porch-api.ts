import { type Files, filesFromTexts, hasCode, messageOf, textsOf, VerandaError } from '@veranda/krm';
import { type KubeClient, type KubeRequest, type Lifecycle, pathTo, type Write } from '@veranda/store';
import { z } from 'zod';
import { type PackageRevision, packageRevision, revisionResources } from './objects';
import { explainWrite } from './refusals';
import { RevisionWatch } from './revision-watch';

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
/** What Porch allows itself to fetch one repository: 10 s in v1.5.3, and this since. */
const FETCH_MS = 20_000;
/** Porch allows itself 290 s, since a render may have to start pods. */
const WRITE_TIMEOUT_MS = 300_000;

/** Porch's aggregated API in one namespace. It never sends `dryRun`, which Porch would ignore and write. */
export class PorchApi {
  readonly revisions: RevisionWatch;
  readonly #readTimeoutMs: number;

  /** `timeoutMs` is the connection's, for a request that opens no repository. */
  constructor(
    private readonly client: KubeClient,
    readonly namespace: string,
    timeoutMs: number,
  ) {
    this.#readTimeoutMs = timeoutMs + FETCH_MS;
    this.revisions = new RevisionWatch({
      client,
      path: this.#path('packagerevisions'),
      timeoutMs: this.#readTimeoutMs,
    });
  }

  async pull({ metadata: { name } }: PackageRevision): Promise<Content> {
    const path = this.#path('packagerevisionresources', name);
    return contentOf(await this.client.call(path, revisionResources, { timeoutMs: this.#readTimeoutMs }));
  }

  /** With the first task that Porch can carry out. A clone fails if the upstream does not render there, for one. */
  async create(
    repository: string,
    write: Writer,
    [task, ...others]: readonly object[],
    metadata: Partial<PackageRevision['metadata']>,
  ): Promise<PackageRevision> {
    const body = {
      apiVersion: API_VERSION,
      kind: 'PackageRevision',
      metadata: {
        ...metadata,
        namespace: this.namespace,
        annotations: { ...metadata.annotations, [SAVE_ANYWAY]: 'true' },
      },
      spec: {
        repository,
        packageName: write.key.package,
        workspaceName: write.key.workspace,
        lifecycle: 'Draft',
        tasks: [task],
      },
    };
    return this.#write(write, ['packagerevisions'], packageRevision, { method: 'POST', body }).catch(
      (error: unknown) =>
        others.length > 0 && hasCode(error, 'porch-refused')
          ? this.create(repository, write, others, metadata)
          : Promise.reject(error),
    );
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
      return contentOf(await this.#write(write, path, revisionResources, { method: 'PUT', body }, files));
    } catch (error) {
      const said = error instanceof VerandaError ? String(error.details.porch) : '';
      if (said.includes('pushed to remote despite render failure')) {
        const content = await this.pull(draft).catch((cause: unknown) => {
          const message = `Porch has saved this, but its render failed, and the result cannot be read. ${messageOf(cause)}`;
          throw new VerandaError('unreachable', 'step-not-recorded', message);
        });
        return { ...content, renderFailure: said };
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

  #write<T>(
    { key, actor }: Writer,
    path: string[],
    answer: z.ZodType<T>,
    request: KubeRequest,
    sent?: Files,
  ): Promise<T> {
    return this.client
      .call(this.#path(...path), answer, { ...request, actor, timeoutMs: WRITE_TIMEOUT_MS })
      .catch((error: unknown) => Promise.reject(explainWrite(key, error, sent)));
  }

  #path(...names: string[]): string {
    return pathTo(API_VERSION, this.namespace, ...names);
  }
}

function contentOf({ metadata, spec }: z.infer<typeof revisionResources>): Content {
  return { resourceVersion: metadata.resourceVersion, files: filesFromTexts(spec.resources) };
}
