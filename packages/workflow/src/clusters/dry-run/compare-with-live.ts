import { isInside, isMap, joinPaths, parseYaml, type ValueMap, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import { amendsFolder, namespaceInUse } from '@veranda/targets';
import type { FetchDeps } from '../../catalog/lineage';
import { currentOf, type Revision, requireKpt } from '../../catalog/revision';
import { onlyManifestsOf, outputOf } from '../../checks/output/manifests';
import { plainFiles } from '../../files/plain-files';
import { type Reference, referenceFor } from '../../revisions/compare/compare';
import type { MergeDeps } from '../../revisions/merges/merge-deps';
import type { Cluster } from '../cluster';
import { type Amender, amendedOutput } from './amended-output';
import { dryRun, type Trial } from './dry-run';
import { valuesOf, withoutSecretValues } from './flux-values';

/** What deploying one folder of a revision would do to a cluster. */
export async function compareWithLive(
  deps: MergeDeps,
  revision: Revision,
  { cluster, overlay, actor }: { cluster: Cluster; overlay: string | undefined; actor: Actor },
): Promise<{ trials: Trial[]; notes: string[] }> {
  const { text, folder, ...manifests } = await onlyManifestsOf(deps, requireKpt(revision), overlay);
  await cluster.deliveries.check(await cluster.reach(), true);
  const { settings } = revision.repository;
  const path = joinPaths(revision.folder, folder);
  const deliveries = cluster.deliveries.of(settings, joinPaths(revision.stored.package, folder));
  const amenders: Amender[] = [];
  for (const delivery of deliveries.filter(({ use }) => amendsFolder(use)))
    amenders.push({ delivery, values: await valuesOf(cluster, delivery, actor) });

  const amended = await amendedOutput(deps, revision, await revision.files(), path, amenders);
  const notes = [...manifests.notes, ...amended.by.map((object) => `It is built with the settings of ${object}.`)];
  const earlier: ValueMap[] = [];
  for (const { label, files } of await deployedBefore(deps, revision)) {
    try {
      const output =
        amended.by.length > 0
          ? await amendedOutput(deps, revision, files, path, amenders)
          : await outputOf(deps, revision, plainFiles(files), folder);
      if (output instanceof VerandaError) throw output;
      earlier.push(...(await deps.compute(resourcesIn, output.text)));
    } catch (error) {
      if (!(error instanceof VerandaError)) throw error;
      notes.push(`Resources that only ${label} has may be missing here, since it does not build. ${error.message}`);
    }
  }

  const beside = async (): Promise<ValueMap[]> => {
    const found: ValueMap[] = [];
    for (const delivery of deliveries.filter((it) => it.path !== path && isInside(path, it.path))) {
      const whole = [{ delivery, values: amenders.find((it) => it.delivery === delivery)?.values ?? [] }];
      try {
        const output = await amendedOutput(deps, revision, await revision.files(), delivery.path, whole);
        found.push(...(await deps.compute(resourcesIn, output.text)));
      } catch (error) {
        if (!(error instanceof VerandaError)) throw error;
        notes.push(`Another package may have what is shown as removed: ${delivery.object} cannot be built here.`);
      }
    }
    return found;
  };
  const deployment = {
    beside,
    resources: await deps.compute(resourcesIn, amended.by.length > 0 ? amended.text : text),
    earlier,
    // The inventory of a wider folder lists other packages' objects too.
    inventory: deliveries.flatMap((delivery) => (delivery.path === path ? delivery.inventory : [])),
    deliveries,
    namespace: deliveries
      .map((it) => (isInside(it.path, path) && it.path !== path ? undefined : namespaceInUse(it.use)))
      .find(Boolean),
    unknown: amended.unknown,
  };
  const trials = await dryRun(deps.compute, cluster, deployment, actor);
  return {
    trials: withoutSecretValues(
      trials,
      amenders.flatMap(({ values }) => values),
    ),
    notes,
  };
}

/** What is published now, and what the revision follows: the cluster may be at either. */
async function deployedBefore(deps: FetchDeps, revision: Revision): Promise<Reference[]> {
  const current = currentOf(revision.siblings);
  const files = current?.id === revision.id ? undefined : await current?.files();
  const reference = await referenceFor(deps, revision, undefined);
  const now = current && files ? [{ label: current.label, files }] : [];
  return reference && reference.label !== now[0]?.label ? [...now, reference] : now;
}

export function resourcesIn(manifests: string): ValueMap[] {
  return parseYaml(manifests).parts.flatMap(({ document: { value } }) => (isMap(value) ? [value] : []));
}
