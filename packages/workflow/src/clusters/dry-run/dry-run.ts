import {
  type Compute,
  cloneValue,
  customKinds,
  type Files,
  filesFromTexts,
  findViolations,
  fingerprint,
  formatPath,
  identityKey,
  identityLabel,
  identityOf,
  isEncrypted,
  isMap,
  mapAt,
  parseDocument,
  schemaFinder,
  stringAt,
  stringifyYaml,
  type ValueMap,
} from '@veranda/krm';
import { type Change, diffPackages } from '@veranda/merge';
import { type Actor, hasStatus, type KubeClient, pathTo } from '@veranda/store';
import PQueue from 'p-queue';
import { z } from 'zod';
import { Secrets } from '../../secrets/secrets';
import type { Cluster } from '../cluster';
import { readKinds, type ServedKind } from '../discovery';
import type { Delivery } from '../tools/delivery';
import { LAST_APPLIED } from '../written-form';
import { applierOf, withToolMarks } from './appliers';
import { clientSidePatch, type Patch } from './client-side-patch';
import { pruningOf } from './pruning';

/**
 * What deploying would do to one resource. `orphan`: it is no longer deployed, and stays in the cluster. `unchecked`:
 * the cluster cannot tell before the rest is applied.
 */
export interface Trial {
  /** `Kind/name` */
  readonly resource: string;
  readonly namespace: string;
  readonly outcome: 'create' | 'change' | 'keep' | 'delete' | 'orphan' | 'refused' | 'unchecked';
  readonly message: string;
  /** From the live object to what it would become. A Secret's have no values. */
  readonly changes: readonly Change[];
}

export interface Deployment {
  readonly resources: readonly ValueMap[];
  /** What the package deployed before, the newest first. */
  readonly earlier: readonly ValueMap[];
  /** What the GitOps tools of just this folder say they have applied. */
  readonly inventory: readonly ValueMap[];
  readonly deliveries: readonly Delivery[];
  /** What the same objects apply from other packages. It takes a build, and so is asked only if something is dropped. */
  readonly beside?: () => Promise<readonly ValueMap[]>;
  /** Where its tool puts the resources that name none. By default, the connection's. */
  readonly namespace?: string | undefined;
  /** Flux's variables whose values could not be read. */
  readonly unknown?: readonly string[];
}

type Result = Pick<Trial, 'outcome'> & Partial<Pick<Trial, 'message' | 'changes'>>;

interface Located {
  readonly resource: ValueMap;
  readonly kind: ServedKind | undefined;
  readonly namespace: string;
  /** Equal for the same object in any API version. */
  readonly key: string;
}

const object = z.custom<ValueMap>((value) => isMap(value as ValueMap));
const AT_ONCE = 8;
const BOOKKEEPING = ['managedFields', 'resourceVersion', 'generation', 'uid', 'creationTimestamp'];
const NO_APPLIER = 'No tool has recorded applying it, so whatever deploys it next may leave removed fields in place.';

/** Applies resources on the server with `dryRun`, which stores nothing, and compares the results with what is live. */
export async function dryRun(
  compute: Compute,
  cluster: Cluster,
  deployment: Deployment,
  actor: Actor,
): Promise<Trial[]> {
  return new DryRun(compute, cluster.client, actor, await cluster.reach(), deployment).all();
}

class DryRun {
  private readonly served = new Map<string, Promise<ServedKind[]>>();
  private readonly trials = new Map<ValueMap, Promise<Trial>>();
  private readonly before = new Map<string, Located>();
  private readonly resources: readonly ValueMap[];

  constructor(
    private readonly compute: Compute,
    private readonly client: KubeClient,
    private readonly actor: Actor,
    /** The connection's, which exists. */
    private readonly defaultNamespace: string,
    private readonly deployment: Deployment,
  ) {
    this.resources = deployment.resources;
  }

  async all(): Promise<Trial[]> {
    const { resources, earlier, inventory } = this.deployment;
    const locateAll = (list: readonly ValueMap[]): Promise<Located[]> => Promise.all(list.map((it) => this.locate(it)));
    for (const old of await locateAll(earlier)) if (!this.before.has(old.key)) this.before.set(old.key, old);
    const kept = new Set((await locateAll(resources)).map(({ key }) => key));
    // A tool may put resources into a namespace of its own choosing.
    const names = new Set(resources.map((resource) => keyOf(resource, '')));
    const listed = await locateAll(inventory.filter((entry) => !names.has(keyOf(entry, ''))));
    const known = new Map([...listed.map((it) => [it.key, it] as const), ...this.before]);
    const dropped = [...known.values()].filter(({ key }) => !kept.has(key));
    const beside = dropped.length > 0 ? await locateAll((await this.deployment.beside?.()) ?? []) : [];
    const moved = new Set(beside.map(({ key }) => key));
    const queue = new PQueue({ concurrency: AT_ONCE });
    const trials = await queue
      .addAll<Trial | undefined>([
        ...resources.map((resource) => () => this.trialOf(resource)),
        ...dropped.map((old) => () => this.removalOf(old, moved.has(old.key))),
      ])
      .finally(() => queue.clear());
    return trials.filter((trial) => trial !== undefined);
  }

  private trialOf(resource: ValueMap): Promise<Trial> {
    const trial = this.trials.get(resource) ?? this.try(resource);
    this.trials.set(resource, trial);
    return trial;
  }

  private async locate(resource: ValueMap): Promise<Located> {
    const identity = identityOf(resource);
    const apiVersion = stringAt(resource, 'apiVersion') ?? '';
    const kinds = this.served.get(apiVersion) ?? readKinds(this.client, apiVersion);
    this.served.set(apiVersion, kinds);
    const kind = (await kinds).find((it) => it.kind === identity.kind);
    const namespace =
      kind?.namespaced === false
        ? ''
        : identity.namespace || (kind ? (this.deployment.namespace ?? this.defaultNamespace) : '');
    return { resource, kind, namespace, key: keyOf(resource, namespace) };
  }

  /** Undefined if it is not live. */
  private async removalOf({ resource, kind, namespace }: Located, hasMoved: boolean): Promise<Trial | undefined> {
    const identity = identityOf(resource);
    if (!kind || identity.generateName) return undefined;
    const path = pathTo(stringAt(resource, 'apiVersion') ?? '', namespace, kind.plural, identity.name);
    const trial = { resource: identityLabel(identity), namespace, changes: [] };
    try {
      const live = await this.client.find(path, object, { actor: this.actor });
      if (live && hasMoved) return { ...trial, outcome: 'orphan', message: 'It stays, since another package has it.' };
      return live && { ...trial, ...pruningOf(live, this.deployment.deliveries) };
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      return { ...trial, outcome: 'unchecked', message: `This revision does not have it. ${error.said}` };
    }
  }

  private async try(resource: ValueMap): Promise<Trial> {
    const identity = identityOf(resource);
    const { kind, namespace } = await this.locate(resource);
    const result = await this.judge(resource, kind, namespace).catch((error: unknown) => {
      if (!hasStatus(error, 400, 403, 404, 405, 409, 413, 415, 422, 500)) throw error;
      return this.explain(resource, error.status, error.said);
    });
    // The server's words may quote a value.
    const message = result.message && isSecret(resource) ? withoutQuotedValues(result.message) : result.message;
    return { resource: identityLabel(identity), namespace, changes: [], ...result, message: message ?? '' };
  }

  private async judge(resource: ValueMap, kind: ServedKind | undefined, namespace: string): Promise<Result> {
    const { group, name, generateName } = identityOf(resource);
    const apiVersion = stringAt(resource, 'apiVersion') ?? '';
    if (group === 'porch.kpt.dev')
      return { outcome: 'unchecked', message: 'It was not sent, since Porch would ignore the dry run and write it.' };
    if (isEncrypted(resource))
      return { outcome: 'unchecked', message: 'It was not sent, since it is encrypted with SOPS.' };
    const unknown = this.deployment.unknown?.filter((it) =>
      fingerprint(resource).includes(it.startsWith('$') ? it : `\${${it}`),
    );
    if (unknown?.length)
      return {
        outcome: 'unchecked',
        message: `It uses ${unknown.join(', ')}, whose value you cannot read or is missing.`,
      };
    if (!kind && this.definitionOf(resource)) return this.byOwnSchema(resource, 'Its CRD comes with this package');
    if (!kind) return { outcome: 'refused', message: `The cluster does not serve this kind in ${apiVersion}.` };

    const path = pathTo(apiVersion, namespace, kind.plural, name);
    const live = generateName ? undefined : await this.client.find(path, object, { actor: this.actor });
    const home = this.resources.find((it) => it.kind === 'Namespace' && identityOf(it).name === namespace);
    if (home && !live && (await this.trialOf(home)).outcome === 'create') return this.elsewhere(resource, kind);
    // It cannot be applied without a name, and is created anew each time.
    if (generateName) return this.create(resource, kind, namespace).then(() => ({ outcome: 'create' }));
    if (!live) return this.apply(path, resource, 'veranda').then(() => ({ outcome: 'create' }));

    const applier = applierOf(live);
    const sent = withToolMarks(resource, live);
    const lastApplied =
      applier?.side === 'client' ? applier.lastApplied : this.before.get(keyOf(resource, namespace))?.resource;
    const applied = await (applier?.side === 'server'
      ? this.apply(path, sent, applier.manager)
      : this.patch(path, clientSidePatch(lastApplied ?? {}, sent, live)));
    const changes = await this.compute(changesBetween, fingerprint(live), fingerprint(applied));
    const isDoubtful = !applier && changes.some(({ change }) => change === 'removed');
    return { outcome: changes.length > 0 ? 'change' : 'keep', changes, message: isDoubtful ? NO_APPLIER : '' };
  }

  /** A dry run makes no Namespace, so an object in a new one is tried as a new object in one that exists. */
  private async elsewhere(resource: ValueMap, kind: ServedKind): Promise<Result> {
    const namespace = this.defaultNamespace;
    await this.create(resource, kind, namespace);
    return { outcome: 'create', message: `Its Namespace comes with this package, so it was tried in ${namespace}.` };
  }

  private async create(resource: ValueMap, { plural }: ServedKind, namespace: string): Promise<void> {
    const body = fingerprint({ ...resource, metadata: { ...mapAt(resource, 'metadata'), namespace } });
    const query = { dryRun: 'All', fieldValidation: 'Strict' };
    await this.client
      .call(pathTo(stringAt(resource, 'apiVersion') ?? '', namespace, plural), object, {
        actor: this.actor,
        method: 'POST',
        query,
        contentType: 'application/yaml',
        body,
      })
      .catch((error: unknown) => {
        // The server finds a namesake only after it has accepted the object.
        if (!hasStatus(error, 409)) throw error;
      });
  }

  private apply(path: string, resource: ValueMap, fieldManager: string): Promise<ValueMap> {
    return this.client.call(path, object, {
      actor: this.actor,
      method: 'PATCH',
      query: { dryRun: 'All', force: 'true', fieldManager, fieldValidation: 'Strict' },
      contentType: 'application/apply-patch+yaml',
      // As kubectl does, it sends JSON. Writing YAML would parse it again.
      body: fingerprint(resource),
    });
  }

  private patch(path: string, { contentType, body }: Patch): Promise<ValueMap> {
    return this.client.call(path, object, {
      actor: this.actor,
      method: 'PATCH',
      query: { dryRun: 'All', fieldManager: 'veranda', fieldValidation: 'Strict' },
      contentType,
      // It is JSON, with all the digits of integers beyond 2^53.
      body: fingerprint(body),
    });
  }

  private async explain(resource: ValueMap, status: number, message: string): Promise<Result> {
    // That is about the user. Admission answers 403 too, about the object.
    if (status === 403 && /\bUser ".*" cannot |attempting to grant RBAC/.test(message))
      return { outcome: 'unchecked', message };
    const definition = this.definitionOf(resource);
    if (definition && definition !== resource && (await this.trialOf(definition)).outcome === 'change')
      return this.byOwnSchema(resource, 'The cluster refuses it by a CRD that this package changes');
    return { outcome: 'refused', message };
  }

  private byOwnSchema(resource: ValueMap, why: string): Result {
    const schema = schemaFinder(this.resources)(resource);
    const faults = (schema ? findViolations(resource, schema) : []).map(
      (it) => `${formatPath(it.path)}: ${it.message}`,
    );
    if (faults.length > 0) return { outcome: 'refused', message: `By its CRD in this package: ${faults.join(' ')}` };
    return { outcome: 'unchecked', message: `${why}, so it was checked against the package's schema only.` };
  }

  private definitionOf(resource: ValueMap): ValueMap | undefined {
    const { apiVersion, kind } = resource;
    return this.resources.find((it) =>
      customKinds(it).some((own) => own.kind === kind && `${own.group}/${own.version}` === apiVersion),
    );
  }
}

function keyOf(resource: ValueMap, namespace: string): string {
  return identityKey({ ...identityOf(resource), namespace });
}

/** It takes JSON, since a task is sent to a worker by the length of its texts. */
export function changesBetween(liveJson: string, appliedJson: string): Change[] {
  const [live = {}, applied = {}] = [liveJson, appliedJson].map((json) => mapAt(parseDocument(json).value));
  const changes = diffPackages(asFiles(live), asFiles(applied));
  const isMasked = [live, applied].some(isSecret);
  return changes.map((change) => ({
    ...change,
    place: null,
    ...(isMasked && { before: undefined, after: undefined }),
  }));
}

function asFiles(stored: ValueMap): Files {
  const { status: _status, ...rest } = cloneValue(stored);
  for (const field of BOOKKEEPING) delete mapAt(rest, 'metadata')?.[field];
  delete mapAt(rest, 'metadata', 'annotations')?.[LAST_APPLIED];
  return filesFromTexts({ 'live.yaml': stringifyYaml(rest) });
}

function isSecret(resource: ValueMap): boolean {
  return resource.kind === 'Secret' || Secrets.in().maskedOrNot('', stringifyYaml(resource)) !== undefined;
}

function withoutQuotedValues(message: string): string {
  return message.replace(/(Invalid value: |got &value\.\w+\{).*/s, '$1…');
}
