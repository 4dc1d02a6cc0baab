// A proposal records what its unpinned bases held, since its version names only the repository's own files.
import { scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { groupBy, isKustomizationPath, textOf } from '@veranda/krm';
import type { RemoteBase } from '@veranda/kustomize';
import type { Deployed, Risk } from '@veranda/policy';
import { digestOf } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { countOf, someOf } from '../../basics/words';
import { reachesOutside } from '../output/deployed';
import type { Check, CheckOutcome, CheckSubject } from './check';

interface MovingBase extends Pick<RemoteBase, 'address' | 'commit'> {
  /** Of its address and the files that are read from it, so a commit to other files changes nothing. */
  readonly digest: string;
  readonly targets: readonly [Deployed, ...Deployed[]];
}

/** A base may hold a password, and viewers read its digest. So it is hashed as a password is, which makes guessing slow. */
const slowDigests = new LRUCache<string, Promise<string>>({
  max: 10_000,
  memoMethod: async (quick) =>
    (await promisify<string, string, number, Buffer>(scrypt)(quick, 'veranda-base', 8)).toString('hex'),
});

export const basesCheck: Check = {
  name: 'bases',
  holdsBack: 'approving',
  async run(subject): Promise<CheckOutcome | undefined> {
    const bases = subject.revision.isPublished ? [] : await movingBasesOf(subject);
    if (bases.length === 0) return undefined;
    const notes = bases.map(({ address, commit, targets }) => {
      const names = targets.map(({ name }) => name);
      return `${address}${commit ? `, now at ${commit.slice(0, 7)},` : ''} goes into ${someOf(names, 3)}.`;
    });
    const summary = `Its output depends on ${countOf(bases.length, 'remote base')} that can change without a review`;
    return { summary, findings: [], notes };
  },
};

/** The remote bases that follow a branch or are files on the web, in the targets that a revision changes. */
export async function movingBasesOf({ deps, revision, deployed }: CheckSubject): Promise<MovingBase[]> {
  const mayHaveAny =
    (await reachesOutside(deps, revision)) || [...(await revision.files()).keys()].some(isKustomizationPath);
  const found = (mayHaveAny ? await deployed() : []).flatMap((target) =>
    (target.after.remotes ?? []).flatMap(({ address, commit, moving }) =>
      moving ? { target, address, commit, quick: digestOf([address, ...[...moving.files].sort().flat()]) } : [],
    ),
  );
  return Promise.all(
    [...groupBy(found, ({ quick }) => quick)].map(async ([quick, same]) => ({
      address: same[0]?.address ?? '',
      commit: same[0]?.commit,
      digest: await slowDigests.memo(quick),
      targets: [...new Set(same.map(({ target }) => target))] as [Deployed, ...Deployed[]],
    })),
  );
}

/** A proposal that was made with git recorded nothing, so its approver vouches for each base as it is now. */
export async function risksOfMovedBases(subject: CheckSubject): Promise<Risk[]> {
  const { revision } = subject;
  const bases = revision.stored.lifecycle === 'Proposed' ? await movingBasesOf(subject) : [];
  if (bases.length === 0) return [];
  const recorded = (await revision.history()).find(({ action }) => action === 'proposed')?.bases;
  const riskOf = async ({ address, digest, targets }: MovingBase): Promise<Risk> => ({
    id: `moved-base-${digest}`,
    code: 'moved-base',
    message: `The base ${address} ${recorded ? 'has' : 'may have'} changed since this was proposed.`,
    effect: 'What it holds now will be deployed. Look at the output again, or pin it to a tag or a commit.',
    resource: 'Kustomization',
    targets: targets.map(({ name }) => name),
    ...(await placeOf(address, targets[0])),
  });
  // Most files on the web belong to a release, so only a change that was seen makes one a risk.
  const moved = bases.filter(({ digest, commit }) => (recorded ? !recorded.includes(digest) : commit !== undefined));
  return Promise.all(moved.map(riskOf));
}

/** A base of a base is in none of the target's files. */
async function placeOf(address: string, { after }: Deployed): Promise<Pick<Risk, 'file' | 'line'>> {
  const places = [...(await after.inputs())]
    .filter(([path]) => isKustomizationPath(path))
    .map(([file, content]) => {
      const lines = (textOf(content) ?? '').split('\n');
      return { file, line: lines.findIndex((text) => text.includes(address)) + 1 };
    });
  return places.find(({ line }) => line > 0) ?? { file: places[0]?.file ?? '', line: 1 };
}
