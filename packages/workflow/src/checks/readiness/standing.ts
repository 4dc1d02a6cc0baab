import { type Condition, type Files, hasCode } from '@veranda/krm';
import { type Revision, startOf } from '../../catalog/revision';
import { kptfileOf } from '../../files/ownership';
import { withoutMergeRecord } from '../../files/plain-files';
import { claimsIn, conditionIn, contentDigest, stampOf, voided, withConditions } from '../../files/stamps';
import { type RenderDeps, renderAs } from '../output/rendering';

export interface Standing {
  /** The conditions that someone set for this very content. */
  readonly held: readonly Condition[];
  /** Those that were set for other content. What the pipeline computes is in neither list. */
  readonly outdated: readonly Condition[];
}

/** Judges from the stored files, since a push with git changes the content and leaves the Kptfile as it was. */
export async function standingOf(deps: RenderDeps, revision: Revision): Promise<Standing> {
  const files = await revision.files();
  const claims = claimsIn(kptfileOf(files));
  if (claims.length === 0) return { held: [], outdated: [] };
  const digest = contentDigest(files);
  const held = claims.filter((claim) => stampOf(claim) === digest);
  const doubtful = claims.filter((claim) => !held.includes(claim));
  if (doubtful.length === 0) return { held, outdated: [] };

  const input = withoutMergeRecord(withConditions(files, doubtful.map(voided)));
  const render = await renderAs(deps, revision.id, input);
  // Where the branch holds just a release, the release's history tells more.
  const source = revision.stored.onBranch ? startOf(revision) : revision;
  const outdated: Condition[] = [];
  for (const claim of doubtful) {
    if (conditionIn(kptfileOf(render.files), claim.type)?.status === claim.status) continue;
    // What only the store can run computes its conditions anew at each save.
    const holds =
      stampOf(claim) === undefined && (render.leftToStore.length > 0 || (await wasSetFor(source, claim, digest)));
    (holds ? held : outdated).push(claim);
  }
  return { held, outdated };
}

/** For a True that another tool wrote: whether it became True in this revision, with no change of content since. */
async function wasSetFor(revision: Revision, { type }: Condition, digest: string): Promise<boolean> {
  const isTrueIn = (files: Files): boolean => conditionIn(kptfileOf(files), type)?.status === 'True';
  let cameByMerge = false;
  for (const { version, action, caughtUp } of await revision.history()) {
    const files = await revision.files(version).catch((error: unknown) => {
      if (!hasCode(error, 'no-such-version')) throw error;
    });
    if (!files) break;
    if (!isTrueIn(files)) return !cameByMerge;
    if (contentDigest(files) !== digest || action === 'created') return false;
    cameByMerge = caughtUp;
  }
  // Without the whole history, all that can be told is whether the draft inherited it.
  if (revision.repository.traits.keepsHistory) return false;
  const began = revision.isPublished ? undefined : (await revision.baseline()).began;
  return !began || !isTrueIn(began);
}
