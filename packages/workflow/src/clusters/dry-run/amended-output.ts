import { type Files, identityOf, isInside, stringAt, type ValueMap } from '@veranda/krm';
import { withChanges } from '@veranda/store';
import { outputInUse } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import { plainFiles } from '../../files/plain-files';
import type { MergeDeps } from '../../revisions/merges/merge-deps';
import { markedFor } from '../../revisions/saving/write-marks';
import { indexOf } from '../../targets/indexes';
import type { Delivery } from '../tools/delivery';

/** A Flux or Argo CD object whose own settings change what it applies. */
export interface Amender {
  readonly delivery: Delivery;
  readonly values: readonly ValueMap[];
}

/** What those objects would apply of a folder, if the branch had these files for the package. */
export async function amendedOutput(
  deps: MergeDeps,
  revision: Revision,
  files: Files,
  path: string,
  amenders: readonly Amender[],
): Promise<{ text: string; unknown: string[]; by: string[] }> {
  if (amenders.length === 0) return { text: '', unknown: [], by: [] };
  const { current } = await revision.surroundings();
  const others = new Map([...current].filter(([file]) => !isInside(file, revision.folder)));
  const marked = await markedFor(deps, revision.repository, plainFiles(files));
  const index = await indexOf(deps, revision, withChanges(others, marked, revision.folder));
  const outputs = amenders.map(async ({ delivery: { use, object }, values }) => {
    const output = await outputInUse(index, use, path, (reference) =>
      values.find(
        (it) => it.kind === stringAt(reference, 'kind') && identityOf(it).name === stringAt(reference, 'name'),
      ),
    );
    return output ? { ...output, object } : [];
  });
  const found = (await Promise.all(outputs)).flat();
  return {
    text: found.map(({ text }) => text).join('---\n'),
    unknown: found.flatMap(({ unknown }) => unknown),
    by: found.map(({ object }) => object),
  };
}
