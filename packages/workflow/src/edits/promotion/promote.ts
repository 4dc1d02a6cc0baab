import { type Files, groupBy } from '@veranda/krm';
import type { GitLock } from '@veranda/store';
import type { Target } from '@veranda/targets';
import { lockIn, trailOf } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { ownerOf } from '../../files/ownership';
import { withMerge } from '../../merging/conflicts';
import { mergePeers } from '../../revisions/merges/peer-merge';
import { inMerges, type Merged } from '../attempts';
import { cannotEdit } from '../kinds/kind';
import type { Scope } from '../package-targets';
import type { EditDeps, Plan } from '../plan';
import type { PromotionRequest } from '../request';
import { verified } from '../verify';
import { type Environment, environmentAt, environmentKeyOf } from './environment';
import { Pair } from './pair';
import { targetsReachedFrom } from './reached-targets';
import { waitingIn } from './waiting';

export type Promotion = PromotionRequest & { readonly source: Environment };

/** Merges what has changed in the source since its last promotion into a package, or into some of its targets. */
export async function planPromotion(
  deps: EditDeps,
  promotion: Promotion,
  base: Revision,
  scope?: Scope,
): Promise<Plan> {
  const ends = scope?.isNamed
    ? [...groupBy(scope.chosen, environmentKeyOf).values()].map(([first]) => first)
    : [undefined];
  const attempt = await inMerges(deps, base, ends, (target, withEarlier) =>
    mergeInto(deps, promotion, base, target, withEarlier),
  );
  return { ...(await verified(deps, undefined, { ...attempt, mayUpgrade: true }, scope)), promoted: attempt.promoted };
}

async function mergeInto(
  deps: EditDeps,
  { source: from, ...request }: Promotion,
  base: Revision,
  target: Target | undefined,
  withEarlier: (local: Files) => Files,
): Promise<Merged> {
  const place = { repository: base.repository.settings.name, package: base.stored.package, target: target?.name };
  const to = await environmentAt(deps, place);
  const pair = new Pair(deps, from, to);
  const { before, after, since, commit, notes } = await waitingIn(deps, pair, request);
  const [was, upstream] = [pair.placed(before), pair.placed(after)];
  const local = withEarlier(await pair.localFor(was, upstream));
  refuseOtherUpgrade(from, to, lockIn(was), lockIn(upstream));
  const peers = {
    kind: 'promotion',
    sources: { base: was, upstream, local },
    labels: {
      base: `${from.label} at ${since.commit.slice(0, 7)}`,
      upstream: from.label,
      local: target?.name ?? base.label,
    },
    trails: { upstream: trailOf(from.revision), local: trailOf(base) },
  } as const;
  const { files, merge } = await mergePeers(deps, base, peers, targetsReachedFrom(from.revision, from.home));
  const promoted =
    since.commit === commit ? undefined : { from: from.place, to: to.place, commit, follows: since.promoted };
  return { ...(await withMerge(deps, files, [], merge)), local, notes, promoted };
}

/** An upgrade comes along only where its lock can, or the next one would have the wrong base. */
function refuseOtherUpgrade(from: Environment, { label, revision }: Environment, was?: GitLock, now?: GitLock): void {
  const held = revision.upstreamLock;
  const isKin = held && now && held.repo === now.repo && held.directory === now.directory;
  if (!isKin || was?.commit === now.commit || held.commit === now.commit) return;
  if (held.commit === was?.commit && ownerOf(revision.kptfile) === undefined) return;
  throw cannotEdit(`${from.label} has moved to ${now.ref}. Upgrade ${label} to that first, and then promote the rest.`);
}
