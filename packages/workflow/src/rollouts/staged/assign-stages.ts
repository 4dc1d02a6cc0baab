import PQueue from 'p-queue';
import { matcherOf } from '../../basics/label-selector';
import { natural } from '../../basics/words';
import type { CatalogDeps } from '../../catalog/catalog';
import type { TargetDeps } from '../../targets/indexes';
import { labelsOfRevision, type VariantSource } from '../../variants/desired/variant-source';
import { describeSite } from './admit';
import { type ObserveDeps, whyHealthIsUnknown } from './observe';
import type { StageRule } from './stage-plans';

/** What decides the stage of a revision. */
export interface Candidate {
  readonly id: string;
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  /** More than one where a change of the package `.` reaches several. */
  readonly environments: readonly string[];
  /** Why a gate of health would not pass it. */
  readonly unknownHealth?: string | undefined;
}

const AT_ONCE = 16;

/** In the order of their names. */
export async function candidatesOf(
  deps: CatalogDeps & TargetDeps & Pick<ObserveDeps, 'sync' | 'simulatedHealth'> & { readonly fleet: VariantSource },
  ids: readonly string[],
): Promise<Candidate[]> {
  const candidateOf = async (id: string): Promise<Candidate> => {
    const revision = await deps.catalog.revision(id);
    const labels = labelsOfRevision(deps.fleet, revision);
    const { name, places } = await describeSite(deps, revision);
    const named = [...new Set(places.map(({ environment }) => environment))];
    const labelled = labels.environment ?? labels.env;
    const environments = labelled && (!revision.isPlain || !named.some(Boolean)) ? [labelled] : named;
    return { id, name, labels, environments, unknownHealth: await whyHealthIsUnknown(deps, revision) };
  };
  const found = await new PQueue({ concurrency: AT_ONCE }).addAll([...new Set(ids)].map((id) => () => candidateOf(id)));
  return found.sort((a, b) => natural.compare(a.name, b.name));
}

/** Each goes to the first stage that takes it, but to none before that of the last environment which it reaches. */
export function assignStages(
  candidates: readonly Candidate[],
  rules: readonly StageRule[],
): { stages: Candidate[][]; rest: Candidate[] } {
  const [taken, reached] = [new Set<Candidate>(), new Set<string>()];
  const stages = rules.map(({ labels = '', environments = [], percent = 100 }) => {
    for (const environment of environments) reached.add(environment);
    const hasLabels = matcherOf(labels);
    const isOfEnvironments = (own: readonly string[]): boolean =>
      environments.length === 0 || (own.some((it) => environments.includes(it)) && own.every((it) => reached.has(it)));
    const matching = candidates.filter((it) => hasLabels(it.labels) && isOfEnvironments(it.environments));
    const free = matching.filter((it) => !taken.has(it));
    const room = Math.ceil((matching.length * percent) / 100) - (matching.length - free.length);
    const own = free.slice(0, Math.max(room, 0));
    for (const candidate of own) taken.add(candidate);
    return own;
  });
  return { stages, rest: candidates.filter((it) => !taken.has(it)) };
}
