import type { ValueMap } from '@veranda/krm';
import { type Files, fingerprint, identityLabel, identityOf, sameValue, stringAt, textOf } from '@veranda/krm';
import { digestOf, loadFiles } from '@veranda/store';
import {
  aimOfPatch,
  asksCluster,
  lineOf,
  type TargetChange,
  type TargetIndex,
  unmatchedPatches,
} from '@veranda/targets';
import type { Finding } from './validation';

export const PATCH_CONFLICT = 'patch-conflict';

/** The patches of a Flux or Argo CD object that a change leaves matching nothing. */
export async function objectPatchFindings({ layout }: TargetIndex, change: TargetChange): Promise<Finding[]> {
  const { before, after, outputs } = change;
  if (!after?.declaration || outputs.after?.text === undefined) return [];
  const isAmong = (patches: readonly ValueMap[] | undefined, patch: ValueMap): boolean =>
    !!patches?.some((it) => sameValue(it.target, patch.target));
  const isWhole = outputs.after.status === 'built' && !outputs.after.releases.some(asksCluster);
  // A new patch for all of a kind is often a default, and a new name may be that of something which is not built here.
  const counts = (patch: ValueMap): boolean =>
    isAmong(before?.patches, patch) || (isWhole && stringAt(patch, 'target', 'name') !== undefined);
  const unmatched = await unmatchedPatches(after, counts);
  const old = before ? await unmatchedPatches(before, (patch) => isAmong(unmatched, patch)) : [];
  const introduced = unmatched.filter((patch) => !isAmong(old, patch));
  if (introduced.length === 0) return [];

  const { object, by } = after.declaration;
  const files = await loadFiles(
    layout.snapshot,
    lineOf(by).flatMap(({ inputs }) => inputs.filter((path) => layout.factsOf(path).declares)),
  );
  return introduced.map((patch) => ({
    code: PATCH_CONFLICT,
    severity: 'error',
    message: `No resource matches ${aimOfPatch(patch)}, which a patch of ${identityLabel(identityOf(object))} targets. Change its \`target\`, or remove it.`,
    ...placeOf(files, object, patch),
    overlay: after.name,
    waiverName: `patch-${digestOf([identityOf(object).name, fingerprint(patch)])}`,
  }));
}

/** The line of its target, at best in a file that names its object. An overlay or a template may have written it. */
function placeOf(files: Files, object: ValueMap, patch: ValueMap): Pick<Finding, 'file' | 'line'> {
  const word = ['name', 'labelSelector', 'annotationSelector', 'kind'].map((key) => stringAt(patch, 'target', key));
  const sought = word.find(Boolean) ?? '';
  const places = [...files].flatMap(([file, content]) => {
    const text = textOf(content) ?? '';
    const lines = text.split('\n');
    const near = (at: number): string[] => lines.slice(Math.max(0, at - 4), at + 1);
    const at = lines.findIndex((line, n) => line.includes(sought) && near(n).some((it) => /\btarget"?:/.test(it)));
    return at < 0 ? [] : { file, line: at + 1, isOwn: text.includes(identityOf(object).name) };
  });
  const { file = [...files.keys()][0] ?? '', line = 1 } = places.find(({ isOwn }) => isOwn) ?? places[0] ?? {};
  return { file, line };
}
