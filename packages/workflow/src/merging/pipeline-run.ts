import {
  editKptfile,
  type Files,
  filesFromTexts,
  isKptfilePath,
  mapAt,
  sameValue,
  textOf,
  type Value,
  withTexts,
} from '@veranda/krm';
import { type Address, type ChangedField, readField } from '@veranda/merge';
import type { FieldOrigin, Renderer, RenderResult, RenderStep } from '@veranda/render';

export interface PipelineRun extends RenderResult {
  /** What the functions were given. */
  readonly input: Files;
}

/** A render's work, even where a validator then fails: that work lands as soon as someone fixes the fault. */
export async function runMutators(render: Renderer, files: Files, explain = false): Promise<PipelineRun> {
  const result = await render(files, { explain });
  if (!result.steps.some(({ stage, outcome }) => stage === 'validator' && outcome === 'failed'))
    return { ...result, input: files };
  const stripped = [...files]
    .filter(([path]) => isKptfilePath(path))
    .map(
      ([path, file]) =>
        [
          path,
          editKptfile(textOf(file) ?? '', (kptfile) => void delete mapAt(kptfile, 'pipeline')?.validators),
        ] as const,
    );
  const input = withTexts(files, stripped);
  return { ...(await render(input, { explain })), input };
}

/** What an explained run says of the field at an address in its output, if the pipeline sets it. */
export function originOf({ files, origins }: PipelineRun, address: Address): FieldOrigin | undefined {
  const { present, at, place } = readField(files, address);
  if (!present || !place) return undefined;
  const around = origins.filter(
    ({ file, line, endLine, path }) =>
      file === place.file &&
      line <= place.line &&
      place.line <= endLine &&
      path.every((step, depth) => step === at[depth]),
  );
  return around.toSorted((a, b) => b.path.length - a.path.length)[0];
}

export interface Cause {
  readonly step: RenderStep | undefined;
  /** Empty unless the step is apply-setters. */
  readonly setters: FieldOrigin['sources'];
}

/** The step of an explained run that has the last word on a field. */
export function causeOf(run: PipelineRun, { before, after }: ChangedField): Cause {
  const origin = originOf(run, after);
  const valueIn = (file: string, text: string | null, address: Address): Value | undefined =>
    readField(filesFromTexts({ [file]: text ?? '' }), address).value;
  // What a function deletes has no origin.
  const changesIt = ({ changes }: RenderStep): boolean =>
    changes.some((change) =>
      [before, after].some(
        (address) =>
          address.file === change.file &&
          !sameValue(valueIn(change.file, change.before, address), valueIn(change.file, change.after, address)),
      ),
    );
  const step = origin ? run.steps[origin.step] : run.steps.findLast(changesIt);
  return { step, setters: origin && nameOfStep(step) === 'apply-setters' ? origin.sources : [] };
}

/** Such as `set-labels`, without registry or tag. */
export function nameOfStep(step: RenderStep | undefined): string {
  return step?.function.replace(/@.*/, '').split('/').at(-1)?.replace(/:.*/, '') ?? 'the pipeline';
}
