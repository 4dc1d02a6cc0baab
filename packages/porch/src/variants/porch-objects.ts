import {
  type Files,
  filesFromTexts,
  hasCode,
  identityOf,
  isError,
  listAt,
  mapAt,
  messageOf,
  type Problem,
  stringAt,
  stringifyYaml,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { type Actor, hasStatus, type KubeObject } from '@veranda/store';
import {
  API_GROUP,
  type ControlObject,
  confirmedFiles,
  listObjects,
  type ObjectChange,
  type ObjectPlan,
  type Projection,
  problemAt,
  project,
  readDesiredState,
  readSubmission,
  settingsOf,
  writtenMetadata,
} from '@veranda/workflow';
import { z } from 'zod';
import { PORCH_KINDS, type Porch } from '../cluster/porch';

type Kind = 'PackageVariant' | 'PackageVariantSet';
type LiveObjects = Readonly<Record<Kind, ReadonlyMap<string, KubeObject>>>;

/** The set that yields a variant. Its controller overwrites any edit to the variant itself. */
export function setOf(variant: KubeObject): string | undefined {
  const owners = listAt(variant as ValueMap, 'metadata', 'ownerReferences');
  return stringAt(
    owners.find((owner) => stringAt(owner, 'kind') === 'PackageVariantSet'),
    'name',
  );
}

/**
 * A Porch's objects as the files of a control repository, so that what plans a change there plans it here. `yaml` may
 * hold sets that select further objects.
 */
export async function asControlFiles(
  porch: Porch,
  actor: Actor,
  yaml = '',
): Promise<{ files: Files; live: LiveObjects }> {
  await Promise.all([porch.repositories, porch.variants, porch.sets].map((list) => list.relist()));
  const live = { PackageVariant: porch.variants.items, PackageVariantSet: porch.sets.items };
  const written = (kind: keyof typeof PORCH_KINDS, object: KubeObject, spec = object.spec): ValueMap => {
    const metadata = writtenMetadata(object as ValueMap);
    return { apiVersion: PORCH_KINDS[kind].apiVersion, kind, metadata, spec: spec as ValueMap };
  };
  const sets = [...live.PackageVariantSet.values()].map((set) => written('PackageVariantSet', set));
  const objects = [
    ...[...porch.repositories.items.values()].map((repository) => {
      const { url: repo, branch, directory } = settingsOf(repository as ValueMap);
      return written('Repository', repository, { git: { repo, branch, directory } });
    }),
    ...[...live.PackageVariant.values()].flatMap((it) => (setOf(it) ? [] : written('PackageVariant', it))),
    ...sets,
    ...(await selectable(porch, actor, [...sets, ...readSubmission(yaml).objects.map(({ value }) => value)])),
  ];
  const texts = objects.map((object, at) => [`${at}.yaml`, stringifyYaml(object)]);
  return { files: filesFromTexts(Object.fromEntries(texts)), live };
}

/** What Porch's controllers would do about a change. The cluster is asked whether it accepts each object. */
export async function planInPorch(porch: Porch, change: ObjectChange, actor: Actor): Promise<ObjectPlan> {
  return (await projectInPorch(porch, change, actor)).plan;
}

/** One object after another, since a cluster has no transactions. All have passed a dry run first. */
export async function applyInPorch(
  porch: Porch,
  change: ObjectChange,
  actor: Actor,
  confirmed: readonly string[] = [],
): Promise<ObjectPlan> {
  const projection = await projectInPorch(porch, change, actor);
  confirmedFiles(projection, confirmed, actor);
  try {
    for (const { key, action } of projection.plan.objects) {
      const object = projection.submitted.find((it) => it.key === key);
      const [kind, name = ''] = key.split('/');
      if (object && action !== 'keep') await write(porch, projection, object, {});
      if (!object) await porch.client.find(porch.pathOf(kind as Kind, name), z.unknown(), { actor, method: 'DELETE' });
    }
  } finally {
    await Promise.allSettled([porch.variants.relist(), porch.sets.relist()]);
  }
  return projection.plan;
}

/** With the live objects that it was worked out from, so that a write fails if one has changed since. */
interface LiveProjection extends Projection {
  readonly actor: Actor;
  readonly live: LiveObjects;
}

async function projectInPorch(porch: Porch, change: ObjectChange, actor: Actor): Promise<LiveProjection> {
  const foreign = change.remove?.find((key) => !/^PackageVariant(Set)?\//.test(key));
  if (foreign) throw new VerandaError('invalid', 'bad-objects', `${foreign} is no variant or set.`);
  const { files, live } = await asControlFiles(porch, actor, change.yaml);
  const projection = { ...project(files, change), actor, live };
  const problems = [...projection.plan.problems];
  for (const object of problems.length > 0 ? [] : projection.submitted) {
    const fault = faultOf(porch, object) ?? (await refusalOf(porch, projection, object));
    if (fault) problems.push(problemAt(object, ['metadata', 'name'], 'refused-by-cluster', fault));
  }
  if (problems.some(isError))
    return { ...projection, plan: { ...projection.plan, problems, targets: [], deletions: [] } };
  return { ...projection, plan: { ...projection.plan, problems: warningsAbout(porch, projection) } };
}

function faultOf(porch: Porch, { role, name, value }: ControlObject): string | undefined {
  if (role !== 'variant' && role !== 'set')
    return `Only the variants and sets of ${API_GROUP} can be applied to Porch here.`;
  const { namespace } = identityOf(value);
  if (namespace && namespace !== porch.namespace)
    return `This connection works in the namespace ${porch.namespace}, not ${namespace}.`;
  const live = role === 'variant' ? porch.variants.items.get(name) : undefined;
  return (
    live && setOf(live) && `The set ${setOf(live)} yields a variant of this name, and would overwrite it. Edit the set.`
  );
}

/** Unlike Porch's own API, these are CRDs, for which a dry run is one. */
function refusalOf(porch: Porch, projection: LiveProjection, object: ControlObject): Promise<string | undefined> {
  return write(porch, projection, object, { dryRun: 'All' }).then(
    () => undefined,
    (error: unknown) => (hasStatus(error, 400, 403, 409, 422) ? messageOf(error) : Promise.reject(error)),
  );
}

async function write(
  porch: Porch,
  projection: LiveProjection,
  { name, value }: ControlObject,
  query: Record<string, string>,
): Promise<void> {
  const kind = value.kind as Kind;
  const live = projection.live[kind].get(name);
  const { labels: _labels, annotations: _annotations, ...kept } = live?.metadata ?? {};
  const body = {
    apiVersion: value.apiVersion,
    kind,
    metadata: { ...kept, ...writtenMetadata(value) },
    spec: value.spec,
  };
  const [method, path] = live ? (['PUT', porch.pathOf(kind, name)] as const) : (['POST', porch.pathOf(kind)] as const);
  await porch.client.call(path, z.unknown(), {
    actor: projection.actor,
    method,
    query: { ...query, fieldValidation: 'Strict' },
    body,
  });
}

/** What will keep Porch's controller from working. The first of each kind is enough. */
function warningsAbout(porch: Porch, { files, submitted }: Projection): Problem[] {
  const variants = [...readDesiredState(files).variants.values()];
  return submitted.flatMap((object) => {
    const specs = variants.filter((variant) => variant.object.key === object.key).map(({ spec }) => spec);
    const upstream = mapAt(object.value, 'spec', 'upstream');
    const [repo = '', name, workspace] = ['repo', 'package', 'workspaceName'].map((field) => stringAt(upstream, field));
    const stranger = [repo, ...specs.map(({ downstream }) => downstream.repo)].find(
      (it) => !porch.repositories.items.has(it),
    );
    const exists = [...(porch.api.revisions.listOf(repo)?.items.values() ?? [])].some(
      ({ spec }) => spec.packageName === name && spec.workspaceName === workspace,
    );
    const warnings = [
      stranger !== undefined && `This Porch has no Repository "${stranger}". Use Porch's own names, without a prefix.`,
      !workspace && 'Porch ignores `revision`. Name the upstream by its `workspaceName`.',
      workspace && !exists && `${repo}/${name} has no revision in the workspace "${workspace}".`,
      specs.length === 0 && 'Nothing matches these targets yet.',
    ];
    return warnings.flatMap((text) =>
      text ? problemAt(object, ['spec', 'upstream'], 'stalled', text, 'warning') : [],
    );
  });
}

/** The names and labels of the objects that sets select. */
async function selectable(porch: Porch, actor: Actor, sets: readonly ValueMap[]): Promise<ValueMap[]> {
  const kinds = sets
    .flatMap((set) => listAt(set, 'spec', 'targets'))
    .map((target) => ['apiVersion', 'kind'].map((field) => stringAt(target, 'objectSelector', field) ?? '').join(' '))
    .filter((name) => /^\S+ \S+$/.test(name) && !name.startsWith(`${API_GROUP}/`));
  const lists = [...new Set(kinds)].map(async (name) => {
    const [apiVersion = '', kind = ''] = name.split(' ');
    const objects = await listObjects(porch.cluster, { apiVersion, kind }, actor).catch((error: unknown) =>
      hasCode(error, 'no-such-kind') ? [] : Promise.reject(error),
    );
    return objects.map((object) => ({ apiVersion, kind, metadata: writtenMetadata(object) }));
  });
  return (await Promise.all(lists)).flat();
}
