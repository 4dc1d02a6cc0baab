import { type Scalar, sameValue, VerandaError } from '@veranda/krm';
import { diffPackages } from '@veranda/merge';
import { NO_DIFFERENCE } from '../impact/difference';
import { impactOf, reachOf, type TargetChange } from '../impact/impact';
import { lineOf, type Target } from '../target';
import type { BuiltField, Experiment, Texts } from './field';
import { originsOf, replacing } from './origins';
import { overlayEdits, pieceFor } from './overlay-edits';

export interface FieldEdit {
  readonly texts: Texts;
  /** What it does to every target. */
  readonly changes: readonly TargetChange[];
}

const MOST_TRIED = 12;

/**
 * The edit that gives a built field a value: `here` in this target alone, or `everywhere` at the line that sets it.
 * Each way is built, and is offered only if the field comes out as asked.
 */
export async function editForField(
  experiment: Experiment,
  field: BuiltField,
  value: Scalar,
  where: 'here' | 'everywhere',
): Promise<FieldEdit> {
  const { index, target } = experiment;
  if (value === field.value) throw refusal('The field has that value already.');
  const [files, origins, all] = await Promise.all([experiment.files(), originsOf(experiment, field), index.all()]);
  const atOrigins = origins.flatMap((origin) => {
    const piece = pieceFor(String(field.value), origin.text, String(value));
    return piece === undefined ? [] : [piece, JSON.stringify(piece)].map((text) => replacing(files, origin, text));
  });

  // Those that declare it change with it, and so do those that deploy the same folder in another way.
  const isKin = (other: Target): boolean =>
    lineOf(other).some(({ name }) => name === target.name) ||
    lineOf(target).some(
      ({ name, path, kind }) =>
        name === other.name || (path === other.path && kind !== other.kind && kind !== 'helm' && other.kind !== 'helm'),
    );
  const folders = new Set(lineOf(target).map(({ path }) => path));
  const shared = new Set(all.filter((other) => !folders.has(other.path)).flatMap(({ inputs }) => inputs));
  const isOwn = (texts: Texts): boolean => Object.keys(texts).every((path) => !shared.has(path));
  const ways =
    where === 'everywhere'
      ? atOrigins
      : [...atOrigins, ...(await overlayEdits(target, files, { ...field, value }))].filter(isOwn);

  let broad: FieldEdit | undefined;
  for (const texts of ways.slice(0, MOST_TRIED)) {
    if (!sameValue(await experiment.valueAfter(texts, field), value)) continue;
    const changes = await impactOf(index.builder.compute, await reachOf(index, await experiment.with(texts)));
    if (where === 'everywhere') return { texts, changes };
    if (!changes.every((change) => isKin(change.target))) continue;
    const { before, after } = changes.find((change) => change.target.name === target.name)?.difference ?? NO_DIFFERENCE;
    if (diffPackages(before, after).length === 1) return { texts, changes };
    // One value may fill several fields, and a generated name follows its content.
    broad ??= { texts, changes };
  }
  if (broad) return broad;
  throw refusal(
    where === 'here'
      ? 'No patch or value was found that changes this field for this target alone. Edit its files by hand.'
      : 'No line of this repository gives the field that value. It may come from a chart or a remote base, so change it here only.',
  );
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'cannot-set-field', message);
}
