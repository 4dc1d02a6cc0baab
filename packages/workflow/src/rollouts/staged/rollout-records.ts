import { type Files, type PackageFile, remembered, VerandaError, withTexts } from '@veranda/krm';
import { z } from 'zod';
import { readRecord, recordText } from '../../records/record-file';
import { isOpen, type Rollout, rolloutSchema, sitesOf } from './rollout';

/** Whoever can push to the control repository could open a gate by editing the record, so Veranda signs it. */
export type Sign = (text: string) => string;

export interface StoredRollout {
  readonly rollout: Rollout;
  readonly signature: string;
}

const schema = z.object({ signature: z.string(), rollout: rolloutSchema });

/** Of those that have ended. Older ones stay in the branch's history. */
const KEPT_ROLLOUTS = 50;
const KEPT_SITES = 20_000;
const FOLDER = 'rollouts/';

/** Newest first. A damaged record is passed over. */
export const readRollouts = remembered((files: Files): StoredRollout[] =>
  [...files]
    .flatMap(([path, file]) =>
      (path.startsWith(FOLDER) ? parse(file) : []).filter((it) => pathOfRollout(it.rollout) === path),
    )
    .sort((a, b) => b.rollout.createdAt - a.rollout.createdAt),
);

export function readRollout(files: Files, id: string): StoredRollout | undefined {
  const file = files.get(pathOfRollout({ id }));
  return file && parse(file).find(({ rollout }) => rollout.id === id);
}

export function signed(rollout: Rollout, sign: Sign): StoredRollout {
  const canonical = rolloutSchema.parse(rollout);
  return { signature: sign(JSON.stringify(canonical)), rollout: canonical };
}

export function withRollout(files: Files, stored: StoredRollout): Files {
  return withTexts(files, [[pathOfRollout(stored.rollout), recordText(stored)]]);
}

export function withoutOldRollouts(files: Files): Files {
  let sites = 0;
  const old = readRollouts(files).filter(({ rollout }, at) => {
    sites += sitesOf(rollout).length;
    return (at >= KEPT_ROLLOUTS || sites > KEPT_SITES) && !isOpen(rollout);
  });
  return withTexts(
    files,
    old.map(({ rollout }) => [pathOfRollout(rollout), null]),
  );
}

export function noSuchRollout(id: string): never {
  throw new VerandaError('not-found', 'no-such-rollout', `There is no rollout "${id}". Only the latest are kept.`);
}

export function pathOfRollout({ id }: Pick<Rollout, 'id'>): string {
  return `${FOLDER}${id}.json`;
}

const parse = remembered((file: PackageFile): StoredRollout[] => [readRecord(schema, file) ?? []].flat());
