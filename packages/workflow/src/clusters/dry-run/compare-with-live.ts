import { isMap, joinPaths, parseYaml, type ValueMap, VerandaError } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { FetchDeps } from '../../catalog/lineage';
import { currentOf, type Revision, requireKpt } from '../../catalog/revision';
import { onlyManifestsOf, outputOf } from '../../checks/output/manifests';
import { plainFiles } from '../../files/plain-files';
import { type Reference, referenceFor } from '../../revisions/compare/compare';
import type { MergeDeps } from '../../revisions/merges/merge-deps';
import type { Cluster } from '../cluster';
import { dryRun, type Trial } from './dry-run';

/** What deploying one folder of a revision would do to a cluster. */
export async function compareWithLive(
  deps: MergeDeps,
  revision: Revision,
  { cluster, overlay, actor }: { cluster: Cluster; overlay: string | undefined; actor: Actor },
): Promise<{ trials: Trial[]; notes: string[] }> {
  const { text, folder, ...manifests } = await onlyManifestsOf(deps, requireKpt(revision), overlay);
  const notes = [...manifests.notes];
  const earlier: ValueMap[] = [];
  for (const { label, files } of await deployedBefore(deps, revision)) {
    const output = await outputOf(deps, revision, plainFiles(files), folder);
    if (!(output instanceof VerandaError)) earlier.push(...(await deps.compute(resourcesIn, output.text)));
    else notes.push(`Resources that only ${label} has may be missing here, since it does not build. ${output.message}`);
  }

  await cluster.deliveries.check(await cluster.reach(), true);
  const { settings } = revision.repository;
  const path = joinPaths(settings.directory, revision.stored.package, folder);
  const deliveries = cluster.deliveries.of(settings, joinPaths(revision.stored.package, folder));
  // The inventory of a wider folder lists other packages' objects too.
  const inventory = deliveries.flatMap((delivery) => (delivery.path === path ? delivery.inventory : []));
  return {
    trials: await dryRun(
      deps.compute,
      cluster,
      { resources: await deps.compute(resourcesIn, text), earlier, inventory, deliveries },
      actor,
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
