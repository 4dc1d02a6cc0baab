import {
  annotationOf,
  editKptfile,
  type Files,
  identityLabel,
  identityOf,
  joinPaths,
  KPTFILE,
  listAt,
  mapAt,
  readPackage,
  sameFiles,
  sameValue,
  stringifyYaml,
  textOf,
  type Value,
  withTexts,
} from '@veranda/krm';
import {
  type Address,
  type ChangedField,
  type Content,
  changedFields,
  otherThan,
  type RemedyKind,
  readField,
  type Subject,
  settingAt,
  writeField,
} from '@veranda/merge';
import type { Renderer, RenderStep } from '@veranda/render';
import { INJECTED, kptfileOf, OWN_KEYS } from '../files/ownership';
import { findContext } from '../files/package-files';
import { addressIn, type Overwrite } from './overwrite';
import { type Cause, causeOf, nameOfStep, type PipelineRun, runMutators } from './pipeline-run';
import { setterValuesFor } from './setter-values';
import { subjectOf } from './subjects';

/** A way to keep a value against the pipeline. It has been rendered, and the value was still there. */
export interface Remedy {
  /** Null if the pipeline leaves the value alone by now. */
  readonly kind: RemedyKind | null;
  readonly label: string;
  /** The draft with the value and the remedy. */
  readonly files: Files;
  /** What else the render then changes, such as other fields of the same setter. */
  readonly alsoChanges: readonly Subject[];
}

interface Attempt {
  readonly files: Files;
  readonly run: PipelineRun;
  readonly address: Address;
  readonly cause: Cause;
}

type Cure = (attempt: Attempt) => { files: Files; label: string } | undefined;

/** Several steps may set one field. */
const MOST_STEPS = 4;

const CURES: readonly (readonly [RemedyKind, Cure])[] = [
  ['setter', intoSetters],
  ['unmark', unmarked],
  ['exclude', excluded],
];

/** The ways to make a draft hold `content` at an overwrite, best first. None may undo the values that were `kept`. */
export async function* remediesFor(
  render: Renderer,
  draft: Files,
  overwrite: Overwrite,
  content: Content,
  kept: readonly Overwrite[],
): AsyncGenerator<Remedy> {
  const written = writeField(draft, addressIn(draft, overwrite), content);
  const address = addressIn(written, overwrite);
  const field: ChangedField = { before: address, after: overwrite.addresses[otherThan(overwrite.side)] };
  const attemptWith = async (files: Files): Promise<Attempt> => {
    const run = await runMutators(render, files, true);
    return { files, run, address, cause: causeOf(run, field) };
  };
  const valueIn = (files: Files, of: Overwrite): Value | undefined => readField(files, addressIn(files, of)).value;
  const holds = ({ run }: Attempt): boolean => sameValue(valueIn(run.files, overwrite), valueIn(written, overwrite));
  const isSound = (attempt: Attempt): boolean =>
    attempt.run.status !== 'failed' &&
    holds(attempt) &&
    kept.every((other) => sameValue(valueIn(attempt.run.files, other), valueIn(draft, other)));
  const remedyOf = (kind: RemedyKind | null, label: string, { files, run }: Attempt): Remedy => ({
    kind,
    label,
    files,
    alsoChanges: changedFields(run.input, run.files).map(({ before }) => subjectOf(before)),
  });

  // The resource may have been deleted since.
  if (readField(written, address).present !== (content.value !== undefined)) return;
  const first = await attemptWith(written);
  if (isSound(first)) return yield remedyOf(null, 'Keep the value', first);
  let isCured = false;
  for (const [kind, cure] of CURES) {
    // Excluding a resource from apply-setters would cut off all of its setters, where one is enough.
    if (kind === 'exclude' && isCured) return;
    let attempt = first;
    const labels: string[] = [];
    while (!holds(attempt) && labels.length < MOST_STEPS) {
      const cured = cure(attempt);
      if (!cured || sameFiles(cured.files, attempt.files)) break;
      labels.push(cured.label);
      attempt = await attemptWith(cured.files);
    }
    if (!isSound(attempt)) continue;
    isCured = true;
    yield remedyOf(kind, [...new Set(labels)].join('. '), attempt);
  }
}

function intoSetters({ files, run, address, cause: { step, setters } }: Attempt): ReturnType<Cure> {
  const { value, source, lineComment } = readField(files, address);
  const text = Array.isArray(value) ? stringifyYaml(value) : source;
  const values = text === undefined ? undefined : setterValuesFor(lineComment, setters, text);
  if (!step || !values) return undefined;
  let result = files;
  for (const [name, wanted] of values) {
    const place = setters.find((setter) => setter.name === name)?.place;
    const setting = place && settingAt(run.files, place, name);
    if (!setting || isVariantsSetting(files, setting, step)) return undefined;
    result = writeField(result, setting, { value: wanted });
  }
  const names = [...values.keys()];
  return { files: result, label: `Put the value into the setter${names.length > 1 ? 's' : ''} ${names.join(' and ')}` };
}

function unmarked({ files, address, cause }: Attempt): ReturnType<Cure> {
  if (cause.setters.length === 0) return undefined;
  const { value } = readField(files, address);
  return { files: writeField(files, address, { value, lineComment: '' }), label: 'Take the setter off this field' };
}

function excluded({ files, run, address, cause: { step } }: Attempt): ReturnType<Cure> {
  const [kind, ...name] = address.resource?.split('/') ?? [];
  if (!step || !kind || name.length === 0 || isVariantsStep(step)) return undefined;
  const position = run.steps
    .filter((other) => other.package === step.package && other.stage === 'mutator')
    .indexOf(step);
  const path = joinPaths(step.package, KPTFILE);
  const text = editKptfile(textOf(files.get(path)) ?? '', (kptfile) => {
    const entry = mapAt(kptfile, 'pipeline', 'mutators', position);
    const selector = { kind, name: name.join('/') };
    if (entry && !listAt(entry, 'exclude').some((other) => sameValue(other, selector)))
      entry.exclude = [...listAt(entry, 'exclude'), selector];
  });
  return { files: withTexts(files, [[path, text]]), label: `Exclude ${address.resource} from ${nameOfStep(step)}` };
}

function isVariantsStep({ name }: RenderStep): boolean {
  return name?.startsWith('PackageVariant.') ?? false;
}

/** What a variant supplies, it would put back. */
function isVariantsSetting(files: Files, { file, resource, path }: Address, step: RenderStep): boolean {
  if (file === joinPaths(step.package, KPTFILE)) return isVariantsStep(step);
  const ownKeys = kptfileOf(files).metadata?.annotations?.[OWN_KEYS]?.split(',') ?? [];
  if (file === findContext(files)?.file && ownKeys.includes(String(path.at(-1)))) return true;
  return readPackage(files).resources.some(
    (holder) =>
      holder.file === file &&
      identityLabel(identityOf(holder.value)) === resource &&
      annotationOf(holder.value, INJECTED) !== undefined,
  );
}
