import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { baseNameOf, editKptfile, ensureMap } from '@veranda/krm';
import type { Lifecycle } from '@veranda/store';
import { currentPorch, type Texts } from './behaviour';
import { type Body, LATEST, nameOf, type Repository, type Revision, revisionObject } from './model';
import { reformat, render } from './rendering';
import { Status } from './status';
import { runTask } from './tasks';

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;
const DELETION = ['Published>DeletionProposed', 'DeletionProposed>Published'];
const BY_APPROVAL = ['Proposed>Draft', 'Proposed>Published', ...DELETION];
const BY_UPDATE = [
  ...['Draft>Draft', 'Draft>Proposed', 'Proposed>Proposed', 'Proposed>Draft'],
  ...['Published>Published', 'DeletionProposed>DeletionProposed', ...DELETION],
];

/** Porch's rules, over the revisions of one namespace. It emits `change` with an event type and a revision. */
export class Engine extends EventEmitter {
  readonly behaviour = currentPorch();
  /** As `GET packagerevisions?fieldSelector=…`, for tests that count requests. */
  readonly requests: string[] = [];
  repositories: readonly Repository[] = [];
  readonly #revisions = new Map<string, Revision>();
  #clock = Date.now() * 1000;

  /** Without those of a repository that is gone, or that was handed to v1alpha2. */
  get revisions(): Revision[] {
    const served = new Set(this.repositories.filter((it) => !hasMigrated(it)).map(({ metadata }) => metadata.name));
    return [...this.#revisions.values()].filter(({ repository }) => served.has(repository.metadata.name));
  }

  get(name: string): Revision {
    const revision = this.#find(name);
    if (!revision) throw new Status(404, `packagerevisions.porch.kpt.dev "${name}" not found`);
    return revision;
  }

  view(revision: Revision): object {
    return revisionObject(revision, this.#isLatest(revision), this.behaviour);
  }

  async create(body: Body): Promise<Revision> {
    const { repository: name, packageName = '', workspaceName: workspace = '', lifecycle = 'Draft' } = body.spec ?? {};
    if (!name) throw new Status(400, 'spec.repositoryName is required');
    const repository = this.repositories.find(({ metadata }) => metadata.name === name);
    if (!repository) throw new Status(404, `repositories.config.porch.kpt.dev "${name}" not found`);
    if (hasMigrated(repository)) throw new Status(410, `repository "${name}" is managed by v1alpha2`);
    const isNamedWell = [workspace, baseNameOf(packageName), packageName.replaceAll('/', '')].every((it) =>
      LABEL.test(it),
    );
    if (!isNamedWell) throw new Status(422, 'PackageRevision is invalid: a name is no RFC 1123 label');
    if (lifecycle !== 'Draft') throw new Status(422, 'PackageRevision is invalid: spec.lifecycle must be Draft');
    if (body.metadata?.labels?.[LATEST]) throw new Status(422, `PackageRevision is invalid: ${LATEST} is set by Porch`);
    const [task = { type: 'init', init: {} }, extra] = body.spec?.tasks ?? [];
    if (extra) throw new Status(500, 'task list must not contain more than one task');

    const existing = this.revisions.filter((it) => it.repository.metadata.name === name);
    if (existing.some((it) => it.packageName === packageName && it.workspace === workspace)) {
      throw new Status(500, `package revision workspaceNames must be unique; ${workspace} already exists`);
    }
    const files = runTask(task, { repository: name, packageName, existing, find: (other) => this.#find(other) });
    const revision = this.#blank(repository, packageName, workspace);
    Object.assign(revision, {
      tasks: [task],
      metadata: metadataOf(body),
      files: await this.#renderOrFail(files, body),
    });
    return this.#commit(revision, 'ADDED');
  }

  async update(revision: Revision, body: Body, approver?: string): Promise<Revision> {
    checkVersion(revision, body, 'packagerevisions');
    const [from, to] = [revision.lifecycle, body.spec?.lifecycle ?? 'Draft'];
    if (!(approver ? BY_APPROVAL : BY_UPDATE).includes(`${from}>${to}`)) {
      throw new Status(422, `PackageRevision is invalid: spec.lifecycle: cannot go from ${from} to ${to}`);
    }
    if (Boolean(body.metadata?.labels?.[LATEST]) !== this.#isLatest(revision)) {
      throw new Status(422, `PackageRevision is invalid: ${LATEST} is set by Porch`);
    }
    const { spec } = JSON.parse(JSON.stringify(this.view(revision)));
    if (revision.number !== 0 && !isDeepStrictEqual({ ...body.spec, lifecycle: from }, spec)) {
      throw new Status(422, 'PackageRevision is invalid: spec: cannot be changed once published');
    }
    if (from === 'Draft') revision.files = await this.#renderOrFail(revision.files, body);
    Object.assign(revision, { lifecycle: to, metadata: metadataOf(body) });
    if (approver && from === 'Proposed' && to === 'Published') return this.#publish(revision, approver);
    return from === 'Draft' ? this.#commit(revision) : this.#touch(revision, 'MODIFIED');
  }

  async push(revision: Revision, body: Body): Promise<void> {
    checkVersion(revision, body, 'packagerevisionresources');
    if (revision.lifecycle !== 'Draft') {
      throw new Status(
        500,
        `cannot update a package revision with lifecycle value "${revision.lifecycle}"; package must be Draft`,
      );
    }
    if (!body.spec?.resources?.Kptfile) throw new Status(500, 'package must contain Kptfile at root');
    const { files, failure } = await render(reformat(body.spec.resources, revision.files), this.behaviour);
    const savesAnyway = revision.metadata.annotations?.['porch.kpt.dev/push-on-render-failure'] === 'true';
    if (failure && (!savesAnyway || this.behaviour.old)) throw notPushed(failure);
    revision.files = files;
    this.#commit(revision);
    if (failure) {
      throw new Status(
        500,
        `error rendering package in kpt function pipeline. Package pushed to remote despite render failure. Details: ${failure}`,
      );
    }
  }

  remove(revision: Revision): void {
    const refuse = (why: string): Status =>
      new Status(403, `packagerevisions.porch.kpt.dev "${revision.name}" is forbidden: ${why}`);
    if (revision.lifecycle === 'Published') throw refuse('published PackageRevisions must be proposed for deletion');
    const user = this.revisions.find(({ tasks: [task] }) =>
      [task?.clone?.upstreamRef.upstreamRef?.name, task?.upgrade?.newUpstreamRef.name].includes(revision.name),
    );
    if (user) throw refuse(`it is the upstream of ${user.name}`);
    this.#revisions.delete(revision.name);
    this.emit('change', 'DELETED', revision);
  }

  #find(name: string): Revision | undefined {
    return this.revisions.find((revision) => revision.name === name);
  }

  #numbersOf({ repository, packageName }: Revision): number[] {
    return this.revisions
      .filter((it) => it.repository.metadata.name === repository.metadata.name && it.packageName === packageName)
      .map(({ number }) => number);
  }

  #isLatest(revision: Revision): boolean {
    return revision.number > 0 && revision.number === Math.max(...this.#numbersOf(revision));
  }

  #blank(repository: Repository, packageName: string, workspace: string): Revision {
    const name = nameOf(repository.metadata.name, packageName, workspace, this.behaviour);
    const state = {
      number: 0,
      lifecycle: 'Draft' as Lifecycle,
      files: {},
      commit: '',
      resourceVersion: '',
      metadata: {},
    };
    return { name, repository, packageName, workspace, createdAt: new Date().toISOString(), tasks: [], ...state };
  }

  /** Nothing is merged: the branch becomes whatever was approved last. */
  #publish(revision: Revision, publishedBy: string): Revision {
    const { repository, packageName, files } = revision;
    const published = { publishedBy, publishTimestamp: new Date().toISOString() };
    Object.assign(revision, { number: Math.max(0, ...this.#numbersOf(revision)) + 1, published });
    this.#commit(revision);
    const branch = this.#blank(repository, packageName, repository.spec.git?.branch ?? 'main');
    this.#commit({ ...branch, number: -1, lifecycle: 'Published', files, published }, 'ADDED');
    return revision;
  }

  async #renderOrFail(stored: Texts, { spec, status }: Body): Promise<Texts> {
    const Kptfile = editKptfile(stored.Kptfile ?? '', (kptfile) => {
      Object.assign(ensureMap(kptfile, 'metadata'), spec?.packageMetadata);
      if (spec?.readinessGates) ensureMap(kptfile, 'info').readinessGates = spec.readinessGates;
      if (status?.conditions) ensureMap(kptfile, 'status').conditions = status.conditions;
    });
    const { files, failure } = await render({ ...stored, Kptfile }, this.behaviour);
    if (failure) throw notPushed(failure);
    return files;
  }

  #commit(revision: Revision, event = 'MODIFIED'): Revision {
    revision.commit = randomBytes(20).toString('hex');
    this.#revisions.set(revision.name, revision);
    return this.#touch(revision, event);
  }

  #touch(revision: Revision, event: string): Revision {
    revision.resourceVersion = this.behaviour.cache === 'cr' ? revision.commit : `${revision.name}.${++this.#clock}`;
    this.emit('change', event, revision);
    return revision;
  }
}

function hasMigrated({ metadata }: Repository): boolean {
  return metadata.annotations?.['porch.kpt.dev/v1alpha2-migration'] === 'true';
}

function metadataOf({ metadata }: Body): Revision['metadata'] {
  const { [LATEST]: _computed, ...labels } = metadata?.labels ?? {};
  return { labels, annotations: metadata?.annotations, ownerReferences: metadata?.ownerReferences };
}

function checkVersion({ name, resourceVersion }: Revision, { metadata }: Body, resource: string): void {
  if (!metadata?.resourceVersion) throw new Status(500, 'resourceVersion must be specified for an update');
  if (metadata.resourceVersion === resourceVersion) return;
  throw new Status(
    500,
    `Operation cannot be fulfilled on ${resource}.porch.kpt.dev "${name}": the object has been modified; please apply your changes to the latest version and try again`,
  );
}

function notPushed(failure: string): Status {
  return new Status(
    500,
    `error rendering package in kpt function pipeline. Package NOT pushed to remote. Details: ${failure}`,
  );
}
