import { type Files, sameFiles } from '@veranda/krm';
import {
  type ChangedField,
  changedFields,
  type Editor,
  mapSides,
  readField,
  type Sides,
  type Subject,
  subjectKey,
} from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { editSurvives, Witness } from './hand-edits';
import type { OpenMerge } from './merge-record';
import { mergedOf } from './open-merge';
import { type Overwrite, onlyFiles } from './overwrite';
import { causeOf, nameOfStep, type PipelineRun, runMutators } from './pipeline-run';
import { subjectOf } from './subjects';

export interface Findings {
  readonly overwrites: readonly Overwrite[];
  /** What looks like a side's edit, but is its pipeline's work and is done again. */
  readonly redone: readonly Subject[];
}

/**
 * The values that people wrote or chose and that `run`, the render of a merge's outcome, overwrites.
 * `draft` is the rendered draft that this outcome was made from, if the merge is already open in one.
 */
export async function findOverwrites(
  render: Renderer,
  merge: OpenMerge,
  run: PipelineRun,
  draft?: Files,
): Promise<Findings> {
  const none = { overwrites: [], redone: [] };
  if (sameFiles(run.input, run.files)) return none;
  const changed = changedFields(run.input, run.files);
  if (changed.length === 0) return none;

  const sides = mapSides(merge.sources, (files) => new Witness(run, files));
  const subjectFor = (field: ChangedField): Subject => subjectOf(sides.local.addressOf(field) ?? field.before);
  const { files: mergedFiles, conflicts } = mergedOf(merge);
  const disputes = new Map(conflicts.filter(({ kind }) => kind !== 'comment').map((one) => [subjectKey(one), one]));
  const merged = new Witness(run, mergedFiles);
  const people = peopleIn(merge);
  const given = merge.kind === 'upgrade' ? [sides.base, sides.upstream] : [sides.base];

  const chooserOf = (field: ChangedField): Editor | undefined => {
    const conflict = disputes.get(subjectKey(subjectFor(field)));
    if (conflict?.kind !== 'field' || merge.moot.includes(conflict.id) || !merged.holds(field)) return undefined;
    const side =
      conflict.resolution && 'take' in conflict.resolution && conflict.resolution.take === 'upstream'
        ? 'upstream'
        : 'local';
    return people.includes(side) ? side : undefined;
  };
  const isEdited = (field: ChangedField): boolean => {
    if (merge.kind === 'roll-back' && sides.upstream.holds(field)) {
      // The earlier state may never have been rendered, so what it lacks was not deleted.
      if (!readField(run.input, field.before).present) return false;
      // The change that is rolled back may have put a hotfix into its setter, so the base holding it says nothing.
      if (sides.base.holds(field)) return true;
    }
    if (sides.base.holds(field) || (given.some((side) => side.holds(field)) && !sides.local.holds(field))) return false;
    const [written, rendered] = [readField(run.input, field.before), readField(run.files, field.after)];
    return !editSurvives(
      given.flatMap((side) => side.valuesOf(field)),
      written.value,
      rendered.value,
    );
  };
  const suspects = changed.filter((field) => !chooserOf(field) && isEdited(field));
  const byHand = new Map<ChangedField, Editor>();
  for (const side of people.toReversed()) {
    const { wrote, overwrites } = await sides[side].examine(render, suspects);
    // What a save's own render overwrites is that save's to report, as if nobody else had saved.
    const isOwnDoing = (field: ChangedField): boolean =>
      merge.kind === 'concurrent-edit' &&
      side === 'local' &&
      overwrites.includes(field) &&
      !disputes.has(subjectKey(subjectFor(field)));
    const isRedone = (field: ChangedField): boolean => wrote.includes(field) && !sides[side].losesSetter(field);
    for (const field of suspects)
      if (sides[side].holds(field) && !isRedone(field) && !isOwnDoing(field)) byHand.set(field, side);
  }
  // Neither side has these: they were typed, joined from both, or saved since the merge began.
  const novel = suspects.filter((field) => !people.some((side) => sides[side].holds(field)));
  const earlier = draft && novel.length > 0 ? await new Witness(run, draft).examine(render, novel) : undefined;
  // Where nothing was merged yet, they are those of the save at hand, which reports them itself.
  if (draft || merge.kind !== 'pushed-edit')
    for (const field of novel) if (!earlier?.wrote.includes(field)) byHand.set(field, 'local');

  const lost = changed.flatMap((field) => {
    const side = chooserOf(field) ?? byHand.get(field);
    return side ? [{ field, side }] : [];
  });
  const explained = lost.length > 0 ? await runMutators(render, run.input, true) : run;
  const overwrites = lost.map(({ field, side }): Overwrite => {
    const { step, setters } = causeOf(explained, field);
    const pick = <T>(base: T, written: T, rendered: T): Sides<T> =>
      side === 'local' ? { base, local: written, upstream: rendered } : { base, local: rendered, upstream: written };
    const addresses = pick(sides.base.addressOf(field) ?? field.before, field.before, field.after);
    return {
      subject: subjectFor(field),
      side,
      function: nameOfStep(step),
      setters: setters.map(({ name }) => name),
      sources: mapSides(pick(merge.sources.base, run.input, run.files), (files, name) =>
        onlyFiles(files, [addresses[name].file]),
      ),
      addresses,
      resolution: null,
      edit: null,
    };
  });
  return { overwrites, redone: suspects.filter((field) => !byHand.has(field)).map(subjectFor) };
}

/** An upgrade's upstream is a blueprint, whose values are there to be set by the pipeline. */
export function peopleIn({ kind }: OpenMerge): Editor[] {
  return kind === 'upgrade' ? ['local'] : ['local', 'upstream'];
}
