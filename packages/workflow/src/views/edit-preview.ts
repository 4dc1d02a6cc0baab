import { baseNameOf, groupBy, messageOf, VerandaError } from '@veranda/krm';
import { ROOT_PACKAGE } from '@veranda/store';
import PQueue from 'p-queue';
import type { Revision } from '../catalog/revision';
import { secretsOf } from '../catalog/revision-secrets';
import { type EditDeps, type Outcome, stateOf } from '../edits/plan';
import { EditPlanner } from '../edits/plan-edit';
import type { BulkEdit, Selection } from '../edits/request';
import { ownerOf } from '../files/ownership';
import { openConflictsOf } from '../merging/conflicts';
import { describeSubject } from '../merging/subjects';
import { type Comparison, comparisonOf } from '../revisions/compare/compare';
import { compareBuilt } from '../revisions/compare/impact-groups';
import { digest, keyedChanges } from './fleet/change-keys';

export interface EditMember {
  readonly repository: string;
  readonly package: string;
  readonly target?: string | undefined;
  readonly part?: string | undefined;
  readonly state?: string | undefined;
}

type Compared = Omit<Comparison, 'against'>;

/** Packages or targets with the same outcome. The sample is the first of them. */
export interface EditGroup extends Pick<Outcome, 'status' | 'message' | 'notes' | 'settings'> {
  readonly id: string;
  readonly members: EditMember[];
  readonly sample: { readonly sources: Compared; readonly built: Compared | undefined } | undefined;
}

interface Found {
  readonly id: string;
  readonly member: EditMember;
  readonly outcome: Outcome;
  readonly base?: Revision;
}

/** Enough to keep the workers busy, and few enough to leave room in their queue. */
const AT_ONCE = 32;
const MOST_SAMPLES = 100;
const ORDER: readonly Outcome['status'][] = ['failed', 'conflicts', 'changed', 'skipped', 'unchanged'];

/** What an edit would do, grouped where that is the same. What fails comes first, and then the largest. */
export async function previewEdit(
  deps: EditDeps,
  request: BulkEdit,
  signal?: AbortSignal,
): Promise<{ title: string; groups: EditGroup[]; taken: string[] }> {
  const planner = await EditPlanner.of(deps, request);
  const samples = new Set<string>();
  const examine = async (selection: Selection): Promise<Found[]> => {
    if (signal?.aborted) throw new VerandaError('busy', 'cancelled', 'Nobody waits for this any more.');
    const found = await outcomesOf(deps, planner, selection);
    // Only a sample's files are kept.
    return found.map((it) =>
      samples.size < samples.add(it.id).size
        ? it
        : { ...it, outcome: { ...it.outcome, sources: undefined, built: undefined } },
    );
  };
  const found = await new PQueue({ concurrency: AT_ONCE }).addAll(request.packages.map((it) => () => examine(it)));
  const rank = (alike: readonly Found[]): number => ORDER.indexOf(alike[0]?.outcome.status ?? 'failed');
  const ranked = [...groupBy(found.flat(), ({ id }) => id)].sort(
    ([, a], [, b]) => rank(a) - rank(b) || b.length - a.length,
  );
  const groups: EditGroup[] = [];
  let shown = 0;
  for (const [id, alike] of ranked) {
    const sample = alike.find(({ outcome }) => outcome.sources) ?? (alike[0] as Found);
    const { status, message, notes, settings, sources } = sample.outcome;
    const members = [sample, ...alike.filter((it) => it !== sample)].map(({ member }) => member);
    groups.push({
      id,
      status,
      message,
      notes,
      settings,
      members,
      sample: sources && ++shown <= MOST_SAMPLES ? await sampleOf(deps, sample) : undefined,
    });
  }
  const siblings = request.packages.map(async (it) => {
    const repository = deps.catalog.find(it.repository);
    const past = it.package === ROOT_PACKAGE ? await repository?.pastChanges() : [];
    return [...(repository?.packages.get(it.package) ?? []), ...(past ?? [])];
  });
  const taken = new Set((await Promise.all(siblings)).flat().map(({ stored }) => stored.workspace));
  return { title: planner.title, groups, taken: [...taken] };
}

async function outcomesOf(deps: EditDeps, planner: EditPlanner, selection: Selection): Promise<Found[]> {
  const place = { repository: selection.repository, package: selection.package, part: selection.part };
  try {
    const { base, content, outcomes } = await planner.plan(selection);
    const names = [place.package, baseNameOf(place.package), place.repository]
      .concat(ownerOf(base.kptfile) ?? [])
      .filter((it) => it !== '.');
    const found = outcomes.map(async (outcome): Promise<Found> => {
      const { status, message, notes, target, sources, built } = outcome;
      const changes = sources && !built ? await deps.compute(keyedChanges, sources.before, sources.after, names) : [];
      const merges =
        status === 'conflicts'
          ? (content?.merges ?? []).filter(({ labels }) => !target || labels.local === target)
          : [];
      const conflicts = await openConflictsOf(deps, ...merges);
      const keys = [
        built?.difference.key,
        ...changes.map(({ key }) => key),
        ...conflicts.map(({ signature }) => signature),
      ];
      const clashes = conflicts.slice(0, 5).map((it) => `In conflict: ${describeSubject(it)}.`);
      const id = digest(JSON.stringify([status, message, notes, keys.sort()]));
      return {
        id,
        base,
        member: { ...place, target, state: stateOf(base) },
        outcome: { ...outcome, notes: [...clashes, ...notes] },
      };
    });
    return await Promise.all(found);
  } catch (error) {
    if (!(error instanceof VerandaError)) throw error;
    return [
      { id: digest(messageOf(error)), member: place, outcome: { status: 'failed', message: error.message, notes: [] } },
    ];
  }
}

async function sampleOf(
  { compute, render }: EditDeps,
  { base, outcome: { sources, built } }: Found,
): Promise<EditGroup['sample']> {
  if (!base || !sources) return undefined;
  const known = await secretsOf(compute, [base]);
  return {
    sources: await compute(comparisonOf, base.isPlain ? undefined : render, sources.before, sources.after, known),
    built: built && (await compareBuilt(compute, built.difference, [built.outputs.before, built.outputs.after], known)),
  };
}
