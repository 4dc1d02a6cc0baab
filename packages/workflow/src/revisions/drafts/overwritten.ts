import { type Files, groupBy, sameFiles, unlessTooLarge, type Value } from '@veranda/krm';
import { type Change, diffPackages, formatSteps, subjectKey } from '@veranda/merge';
import type { FieldOrigin, RenderResult } from '@veranda/render';
import type { Revision } from '../../catalog/revision';
import { type RenderDeps, renderAs } from '../../checks/output/rendering';
import { plainFiles } from '../../files/plain-files';
import { piecesOf } from '../../merging/hand-edits';
import { overlap, pathsOverlap } from '../../merging/subjects';
import { Secrets } from '../../secrets/secrets';

/** Something that was sent, in whose place the render put something else. */
export interface Overwritten {
  readonly file: string;
  readonly resource: string | null;
  /** Empty for a whole resource. */
  readonly field: string;
  /** Undefined where there is none. */
  readonly sent: Value | undefined;
  readonly stored: Value | undefined;
  /** Null if only Porch ran it. */
  readonly function: string | null;
  /** The setters or other inputs that the stored value is made from, which is where to change it. */
  readonly sources: FieldOrigin['sources'][number][];
  readonly secret: boolean;
}

export interface SaveStates {
  readonly before: Files;
  readonly sent: Files;
  readonly stored: Files;
}

/** A field that only follows its changed setter is not listed: its old value was the pipeline's, and nobody's edit. */
export async function findOverwritten(deps: RenderDeps, id: string, states: SaveStates): Promise<Overwritten[]> {
  // The save is made by now, and its render says if the package is past a limit.
  return (await unlessTooLarge(overwrittenIn(deps, id, states))) ?? [];
}

async function overwrittenIn(
  deps: RenderDeps,
  id: string,
  { before, sent, stored }: SaveStates,
): Promise<Overwritten[]> {
  if (sameFiles(sent, stored)) return [];
  // Both diffs end at what was sent, so they name a resource alike even if a function renames it.
  const undone = (await deps.compute(diffPackages, stored, sent)).filter(isAboutData);
  if (undone.length === 0) return [];
  const rendered = before.size > 0 ? (await renderAs(deps, id, before)).files : before;
  const lost = await deps.compute(undoneEdits, undone, rendered, sent);
  if (lost.length === 0) return [];
  return deps.compute(explainLosses, lost, { sent, stored }, await renderAs(deps, id, sent, true));
}

export function undoneEdits(undone: readonly Change[], before: Files, sent: Files): Change[] {
  const edits = groupBy(diffPackages(before, sent), ({ file }) => file);
  return undone.filter((undo) => edits.get(undo.file)?.some((edit) => isUndoneBy(edit, undo)));
}

export function explainLosses(
  lost: readonly Change[],
  { sent, stored }: Omit<SaveStates, 'before'>,
  explained: RenderResult,
): Overwritten[] {
  const authorOf = authorFinder(sent, explained);
  const secrets = Secrets.in(sent, stored);
  return lost.map((undo) => ({
    file: undo.file,
    resource: undo.resource,
    field: formatSteps(undo.path),
    sent: undo.after,
    stored: undo.before,
    ...authorOf(undo),
    secret: secrets.areInFile(undo.file, sent, stored),
  }));
}

/** For a package that began with an upload. */
export async function overwrittenInUpload(deps: RenderDeps, draft: Revision, sent: Files): Promise<Overwritten[]> {
  return findOverwritten(deps, draft.id, { before: new Map(), sent, stored: plainFiles(await draft.files()) });
}

function isAboutData({ change, aspect, before, after }: Change): boolean {
  return change !== 'moved' && change !== 'reordered' && !aspect && (before !== undefined || after !== undefined);
}

function isUndoneBy(edit: Change, undo: Change): boolean {
  if (!isAboutData(edit) || !overlap(edit, undo)) return false;
  // A function that adds to something new overwrites nothing.
  if (undo.after === undefined) return edit.after === undefined;
  // A list without keys or a long text differs as a whole, though the edit and the function may touch different parts.
  const [old, sent, stored] = [edit.before, edit.after, undo.before].map(piecesOf).map((all) => all && new Set(all));
  if (edit.path.length !== undo.path.length || !old || !sent || !stored) return true;
  const isLost = (part: string): boolean => !old.has(part) && !stored.has(part);
  const isBack = (part: string): boolean => !sent.has(part) && stored.has(part);
  return [...sent].some(isLost) || [...old].some(isBack);
}

function authorFinder(
  sent: Files,
  { files, origins, steps }: RenderResult,
): (undo: Change) => Pick<Overwritten, 'function' | 'sources'> {
  const effects = groupBy(diffPackages(sent, files), ({ file }) => file);
  const originsIn = groupBy(origins, ({ file }) => file);
  return (undo) => {
    const related = (effects.get(undo.file) ?? []).filter((effect) => pathsOverlap(effect, undo));
    const effect = related.find((candidate) => subjectKey(candidate) === subjectKey(undo)) ?? related[0];
    if (!effect) return { function: null, sources: [] };
    const place = effect.change === 'removed' ? null : effect.place;
    const found = (originsIn.get(undo.file) ?? []).filter(
      ({ changed, line, endLine }) => changed && place && line <= place.endLine && endLine >= place.line,
    );
    // A field that was removed has no origin.
    const lastWriter = steps.findLast(({ changes }) => changes.some(({ file }) => file === undo.file));
    const step = found[0] ? steps[found[0].step] : lastWriter;
    const sources = new Map(found.flatMap((origin) => origin.sources).map((source) => [source.name, source]));
    return { function: step?.function ?? null, sources: [...sources.values()] };
  };
}
