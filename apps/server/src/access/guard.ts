import type { BodyOf, ObjectChange, Role } from '@veranda/api';
import { listAt, mapAt, sameValue, stringAt, type ValueMap } from '@veranda/krm';
import { isParameterOf } from '@veranda/policy';
import {
  type ControlObject,
  type DesiredState,
  endsOf,
  type JobRequest,
  policySetIn,
  type Revision,
  readSubmission,
  repositoriesOf,
  repositoryOf,
} from '@veranda/workflow';
import type { Backend } from '../backend';
import { readerOf } from './reader';
import type { Access } from './roles';

const DECISIONS: readonly JobRequest['action'][] = ['approve', 'reject', 'revert', 'approve-removal', 'reject-removal'];
const REMOVALS: readonly JobRequest['action'][] = ['remove', 'approve-removal', 'reject-removal'];

/** Finds the repositories that a thing concerns, and requires a role in each. */
export class Guard {
  constructor(
    readonly access: Access,
    private readonly backend: Backend,
  ) {}

  revision(role: Role, id: string): void {
    this.access.require(role, repositoryOf(id));
  }

  /** A variant is its downstream package's. One that does not exist could turn up anywhere. */
  variant(role: Role, name: string): void {
    const repository = this.backend.fleet.find(name)?.downstream.repo;
    if (repository !== undefined && this.access.sees(repository)) this.access.require(role, repository);
    else this.access.requireEverywhere(role);
  }

  /** A job needs what each of its items would need alone. */
  job(request: JobRequest, role: Role = DECISIONS.includes(request.action) ? 'approver' : 'author'): void {
    if (request.action === 'rollout' && role !== 'viewer') {
      this.revision('viewer', request.to);
      // Moving one of Porch's variants edits its object, or its whole set.
      if (request.variants.some((name) => this.backend.fleet.find(name)?.cluster)) this.access.requireEverywhere(role);
    }
    if (request.action === 'edit') this.edit(request, role);
    else if (request.action === 'resolve') {
      for (const name of request.variants ?? []) this.variant(role, name);
      for (const { id } of request.revisions ?? []) this.revision(role, id);
    } else if ('variants' in request) for (const name of request.variants) this.variant(role, name);
    else {
      for (const { variant, id } of request.revisions) {
        // A removal acts on the revision alone, and outlives the variant.
        if (variant !== undefined && !REMOVALS.includes(request.action)) this.variant(role, variant);
        this.revision(role, id);
      }
    }
  }

  /** A preview runs the person's script on each package, so it too is for authors, who may see the secrets there. */
  edit({ packages, change, promote }: BodyOf<'POST /edits/preview'>, role: Role = 'author'): void {
    for (const { repository } of packages) this.access.require(role, repository);
    if (change) this.revision('viewer', change.revision);
    if (promote) this.access.require('viewer', promote.from.repository);
  }

  async storedJob(id: string, role?: Role): Promise<void> {
    this.access.requireSomewhere(role ?? 'author');
    this.job(await this.backend.jobs.requestOf(id), role);
  }

  async rollout(role: Role, id: string): Promise<void> {
    this.access.requireSomewhere(role);
    for (const name of repositoriesOf(await this.backend.rollouts.get(id))) this.access.require(role, name);
  }

  async waiver(id: string): Promise<void> {
    this.access.requireSomewhere('admin');
    const revision = (await this.backend.waivers.find(id))?.revision;
    if (revision) this.revision('admin', revision);
    else this.access.requireEverywhere('admin');
  }

  async readObject(key: string): Promise<void> {
    this.access.requireSomewhere('viewer');
    const desired = await this.backend.variants.desired();
    const object = desired.objects.get(key);
    if (object && seesObject(this.access, desired, object)) return;
    this.access.requireEverywhere(object?.role === 'source' ? 'author' : 'viewer');
  }

  /** Both what an object is and what it would become must be the person's to change. */
  async changeObjects({ cluster, yaml = '', remove = [] }: ObjectChange): Promise<void> {
    this.access.requireSomewhere('author');
    if (cluster !== undefined) this.access.requireEverywhere('author');
    // Another replica may have just made an object of this name.
    if (this.access.everywhere !== 'admin') await this.backend.catalog.refresh();
    const sent = readSubmission(yaml).objects;
    const desired = await this.backend.variants.desired();
    const { objects } = desired;
    const present = [...sent.map(({ key }) => key), ...remove].flatMap((key) => objects.get(key) ?? []);
    const { policies } = policySetIn(await this.backend.catalog.control.read());
    for (const object of [...sent, ...present]) {
      const isParameter = policies.some((policy) => isParameterOf(policy, object.value));
      if (object.role === 'repository' || object.role === 'policy' || isParameter)
        this.access.requireEverywhere('admin');
      // Sets and sources reach whichever repositories match, now or later.
      else if (object.role !== 'variant') this.access.requireEverywhere('author');
      else {
        const { upstream, downstream } = endsOf(object);
        this.access.require('author', downstream);
        this.access.require('viewer', upstream);
      }
    }
    if (this.access.hasEverywhere('author')) return;
    // The reconciler copies a variant's upstream and its sources into the package, where its authors read them.
    const closed = [...objects.values()].filter((it) => it.role === 'source' && !seesObject(this.access, desired, it));
    const closedNames = new Set(closed.map(({ name }) => name));
    for (const { key, value } of sent) {
      const injected = listAt(value, 'spec', 'injectors').map((injector) => stringAt(injector, 'name') ?? '');
      const hidden = injected.find((name) => closedNames.has(name));
      if (hidden)
        throw this.access.refusal(`author in all repositories, or viewer of a variant that injects "${hidden}"`);
      const upstream = mapAt(value, 'spec', 'upstream');
      if (upstream && !sameValue(upstream, mapAt(objects.get(key)?.value, 'spec', 'upstream')))
        await this.#copyUpstream(upstream);
    }
  }

  /** A revision that is not published yet is likely to hold what the present one does. */
  async #copyUpstream({ repo, package: name, revision, workspaceName }: ValueMap): Promise<void> {
    const siblings = this.backend.catalog.find(String(repo))?.packages.get(String(name)) ?? [];
    const number = Number(String(revision).replace(/^v/, ''));
    const named = siblings.filter(({ stored }) => stored.revision === number || stored.workspace === workspaceName);
    for (const upstream of named.length > 0 ? named : siblings.slice(0, 1)) await this.copy(upstream);
  }

  /** For what is copied later, with Veranda's own rights. */
  async copy(revision: Revision): Promise<void> {
    await readerOf(this.backend, this.access).check(revision, await revision.files());
  }

  async newJob(request: JobRequest): Promise<void> {
    this.access.requireSomewhere('author');
    this.job(request);
    if (request.action === 'rollout' && !this.access.seesSecrets(repositoryOf(request.to)))
      await this.copy(await this.backend.catalog.revision(request.to));
  }

  /** A preview shows the files of whichever variant it names. */
  async previewVariant({ variant, ...change }: BodyOf<'POST /objects/preview'>): Promise<void> {
    await this.changeObjects(change);
    const isSent = readSubmission(change.yaml ?? '').objects.some(({ key }) => key === `PackageVariant/${variant}`);
    if (!isSent || this.backend.fleet.find(variant)) this.variant('viewer', variant);
  }
}

export function seesObject(access: Access, { dependants }: DesiredState, object: ControlObject): boolean {
  if (object.role === 'set' || object.role === 'policy') return access.everywhere !== undefined;
  if (object.role === 'source') {
    const users = dependants.get(object.key) ?? [];
    return access.hasEverywhere('author') || users.some(({ spec }) => access.sees(spec.downstream.repo));
  }
  return access.sees(object.role === 'repository' ? object.name : endsOf(object).downstream);
}
