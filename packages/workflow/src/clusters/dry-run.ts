import {
  cloneValue,
  customKinds,
  type Files,
  filesFromTexts,
  findViolations,
  formatPath,
  identityLabel,
  identityOf,
  isMap,
  mapAt,
  parseYaml,
  schemaFinder,
  stringAt,
  stringifyYaml,
  type ValueMap,
} from '@veranda/krm';
import { type Change, diffPackages } from '@veranda/merge';
import { type Actor, hasStatus, type KubeClient, pathTo } from '@veranda/store';
import PQueue from 'p-queue';
import { z } from 'zod';
import { maskedText } from '../manifests/masked-text';
import type { Cluster } from './cluster';
import { readKinds, type ServedKind } from './discovery';

/** What applying one resource would do. `unchecked`: the cluster cannot tell before the rest is applied. */
export interface Trial {
  /** `Kind/name` */
  readonly resource: string;
  readonly namespace: string;
  readonly outcome: 'create' | 'change' | 'keep' | 'refused' | 'unchecked';
  readonly message: string;
  /** From the live object to what it would become. A Secret's have no values. */
  readonly changes: readonly Change[];
}

type Verdict = Pick<Trial, 'outcome'> & Partial<Pick<Trial, 'message' | 'changes'>>;

const object = z.custom<ValueMap>((value) => isMap(value as ValueMap));
const AT_ONCE = 8;
const BOOKKEEPING = ['managedFields', 'resourceVersion', 'generation', 'uid', 'creationTimestamp'];

/** Applies manifests on the server with `dryRun`, which stores nothing, and compares the results with what is live. */
export async function dryRun(cluster: Cluster, manifests: string, actor: Actor): Promise<Trial[]> {
  const resources = parseYaml(manifests).parts.flatMap(({ document: { value } }) => (isMap(value) ? [value] : []));
  const run = new DryRun(cluster.client, actor, await cluster.reach(), resources);
  const queue = new PQueue({ concurrency: AT_ONCE });
  return queue.addAll(resources.map((resource) => () => run.trialOf(resource))).finally(() => queue.clear());
}

class DryRun {
  private readonly served = new Map<string, Promise<ServedKind[]>>();
  private readonly trials = new Map<ValueMap, Promise<Trial>>();

  constructor(
    private readonly client: KubeClient,
    private readonly actor: Actor,
    /** For resources that name none. */
    private readonly defaultNamespace: string,
    private readonly resources: readonly ValueMap[],
  ) {}

  trialOf(resource: ValueMap): Promise<Trial> {
    const trial = this.trials.get(resource) ?? this.try(resource);
    this.trials.set(resource, trial);
    return trial;
  }

  private async try(resource: ValueMap): Promise<Trial> {
    const identity = identityOf(resource);
    const apiVersion = stringAt(resource, 'apiVersion') ?? '';
    const kinds = this.served.get(apiVersion) ?? readKinds(this.client, apiVersion);
    this.served.set(apiVersion, kinds);
    const kind = (await kinds).find((it) => it.kind === identity.kind);
    const namespace = kind?.namespaced === false ? '' : identity.namespace || (kind ? this.defaultNamespace : '');
    const verdict = await this.judge(resource, kind, namespace).catch((error: unknown) => {
      if (!hasStatus(error, 400, 403, 404, 405, 409, 413, 415, 422, 500)) throw error;
      return this.explain(resource, error.status, error.said);
    });
    // The server's words may quote a value.
    const message = verdict.message && isSecret(resource) ? withoutQuotedValues(verdict.message) : verdict.message;
    return { resource: identityLabel(identity), namespace, changes: [], ...verdict, message: message ?? '' };
  }

  private async judge(resource: ValueMap, kind: ServedKind | undefined, namespace: string): Promise<Verdict> {
    const { group, name } = identityOf(resource);
    const apiVersion = stringAt(resource, 'apiVersion') ?? '';
    if (group === 'porch.kpt.dev')
      return { outcome: 'unchecked', message: 'It was not sent, since Porch would ignore the dry run and write it.' };
    if (!kind && this.definitionOf(resource)) return this.byOwnSchema(resource, 'Its CRD comes with this package');
    if (!kind) return { outcome: 'refused', message: `The cluster does not serve this kind in ${apiVersion}.` };

    const path = pathTo(apiVersion, namespace, kind.plural, name);
    const live = await this.client.find(path, object, { actor: this.actor });
    const home = this.resources.find((it) => it.kind === 'Namespace' && identityOf(it).name === namespace);
    if (home && !live && (await this.trialOf(home)).outcome === 'create') return this.elsewhere(resource, kind);
    const applied = await this.apply(path, resource);
    if (!live) return { outcome: 'create' };
    const changes = changesBetween(live, applied);
    return { outcome: changes.length > 0 ? 'change' : 'keep', changes };
  }

  /** A dry run makes no Namespace, so an object in a new one is tried as a new object in one that exists. */
  private async elsewhere(resource: ValueMap, { plural }: ServedKind): Promise<Verdict> {
    const namespace = this.defaultNamespace;
    const body = stringifyYaml({ ...resource, metadata: { ...mapAt(resource, 'metadata'), namespace } });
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
    return { outcome: 'create', message: `Its Namespace comes with this package, so it was tried in ${namespace}.` };
  }

  private apply(path: string, resource: ValueMap): Promise<ValueMap> {
    return this.client.call(path, object, {
      actor: this.actor,
      method: 'PATCH',
      query: { dryRun: 'All', force: 'true', fieldManager: 'veranda', fieldValidation: 'Strict' },
      contentType: 'application/apply-patch+yaml',
      body: stringifyYaml(resource),
    });
  }

  private async explain(resource: ValueMap, status: number, message: string): Promise<Verdict> {
    // That is about the user. Admission answers 403 too, about the object.
    if (status === 403 && /\bUser ".*" cannot |attempting to grant RBAC/.test(message))
      return { outcome: 'unchecked', message };
    const definition = this.definitionOf(resource);
    if (definition && definition !== resource && (await this.trialOf(definition)).outcome === 'change')
      return this.byOwnSchema(resource, 'The cluster refuses it by a CRD that this package changes');
    return { outcome: 'refused', message };
  }

  private byOwnSchema(resource: ValueMap, why: string): Verdict {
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

function changesBetween(live: ValueMap, applied: ValueMap): Change[] {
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
  return filesFromTexts({ 'live.yaml': stringifyYaml(rest) });
}

function isSecret(resource: ValueMap): boolean {
  return resource.kind === 'Secret' || maskedText(stringifyYaml(resource)) !== undefined;
}

function withoutQuotedValues(message: string): string {
  return message.replace(/(Invalid value: |got &value\.\w+\{).*/s, '$1…');
}
