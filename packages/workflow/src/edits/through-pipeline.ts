import {
  type Files,
  formatProblem,
  getField,
  isError,
  isMap,
  isScalar,
  sameFiles,
  sameValue,
  stringifyYaml,
  textOf,
  type Value,
} from '@veranda/krm';
import {
  type Address,
  addressFollower,
  changedFields,
  formatSteps,
  readField,
  settingAt,
  writeField,
} from '@veranda/merge';
import type { FieldOrigin, Renderer } from '@veranda/render';
import { pieceFor } from '@veranda/targets';
import { findContext } from '../files/package-files';
import { hasMutators } from '../merging/moot-conflicts';
import { causeOf, nameOfStep, originOf, type PipelineRun, runMutators } from '../merging/pipeline-run';
import { setterValuesFor } from '../merging/setter-values';
import { cannotEdit } from './kinds/kind';
import { type Edit, kindOf } from './kinds/kinds';

/** A setter may be set by another step in turn. */
const MOST_ROUNDS = 4;

/** An edit that outlasts the render. Where a function would overwrite it, it goes into what that function reads. */
export async function throughPipeline(
  render: Renderer,
  edit: Edit,
  before: Files,
  edited: Files,
): Promise<{ files: Files; settings: string[]; notes: string[] }> {
  if (!hasMutators(edited)) return { files: edited, settings: [], notes: [] };
  const probe: Renderer = (input, request) => render(input, { ...request, validate: false });
  const used = new Set<string>();
  let files = edited;
  for (let round = 0; ; round++) {
    // The first is likely to need explaining, and the second to be the very render that the draft gets.
    const run = await (round === 0 ? runMutators(probe, files, true) : runMutators(render, files));
    const fault = run.status === 'failed' && run.problems.find(isError);
    if (fault) throw cannotEdit(`The package would not render. ${formatProblem(fault)}`);
    const lost = undoneFields(before, files, run.input, run.files);
    if (lost.length === 0)
      return { files, settings: [...used], notes: await sideEffects(probe, edit, before, run, round > 0) };
    const explained = round === 0 ? run : await runMutators(probe, files, true);
    const follow = addressFollower(run.input, explained.files);
    const written = files;
    for (const address of lost) {
      const after = follow(address) ?? address;
      const name = nameOfStep(causeOf(explained, { before: address, after }).step);
      const settings = round < MOST_ROUNDS ? settingsFor(explained, written, address, after, name) : [];
      for (const [setting, value] of settings) {
        files = writeField(files, setting, { value });
        used.add(`It goes into ${formatSteps(setting.path)} of ${setting.file}, from which ${name} sets it.`);
      }
      if (sameFiles(files, written))
        throw cannotEdit(
          `${name} would undo the change to ${describeAddress(address)}. Change that step of the pipeline, or what it reads.`,
        );
    }
  }
}

/** The fields that an edit changed, and that `output` does not hold. A render may add to what is new. */
export function undoneFields(before: Files, edited: Files, input: Files, output: Files): Address[] {
  if (sameFiles(input, output)) return [];
  const follow = addressFollower(input, output);
  return changedFields(before, edited).flatMap(({ after: address }) => {
    const counterpart = follow(address);
    const [wanted, found] = [readField(input, address).value, counterpart && readField(output, counterpart).value];
    const isKept = address.path.length === 0 ? !wanted === !found : holds(found, wanted);
    return isKept ? [] : address;
  });
}

function holds(found: Value | undefined, wanted: Value | undefined): boolean {
  if (isMap(wanted)) return Object.entries(wanted).every(([key, value]) => holds(getField(found, key), value));
  if (!Array.isArray(wanted) || !Array.isArray(found)) return sameValue(found, wanted);
  return (
    sameValue(found, wanted) ||
    (wanted.some(isMap) && wanted.every((item) => found.some((other) => holds(other, item))))
  );
}

/** What the inputs of a function must become for it to give a field the value that `files` has. */
function settingsFor(
  run: PipelineRun,
  files: Files,
  address: Address,
  after: Address,
  name: string,
): [Address, Value][] {
  const { value, lineComment } = readField(files, address);
  const sources = originOf(run, after)?.sources ?? [];
  const text = Array.isArray(value) ? stringifyYaml(value) : isScalar(value) ? String(value) : undefined;
  if (text === undefined) return [];
  const rendered = String(readField(run.files, after).value);
  const pieces = sources.flatMap((source): [string, string][] => {
    // A tag may be too short to be told without its colon.
    const piece = pieceFor(rendered, source.value, text) ?? pieceFor(rendered, `:${source.value}`, text)?.slice(1);
    return piece === undefined ? [] : [[source.name, piece]];
  });
  const values = name === 'apply-setters' ? [...(setterValuesFor(lineComment, sources, text) ?? [])] : pieces.slice(-1);
  const back = addressFollower(run.files, run.input);
  return values.flatMap(([key, wanted]): [Address, Value][] => {
    const found = settingOf(
      run.files,
      sources.find((source) => source.name === key),
    );
    const setting = found && back(found);
    // That is the package's own name.
    if (!setting || (setting.file === findContext(files)?.file && setting.path.at(-1) === 'name')) return [];
    const isText = name === 'apply-setters' || typeof readField(files, setting).value === 'string';
    return [[setting, !isText && wanted === text && isScalar(value) ? value : wanted]];
  });
}

function settingOf(files: Files, source: FieldOrigin['sources'][number] | undefined): Address | undefined {
  if (!source?.place) return undefined;
  const { place, name } = source;
  const key = /^[\s-]*["']?([^\s"':]+)/.exec(textOf(files.get(place.file))?.split('\n')[place.line - 1] ?? '')?.[1];
  return settingAt(files, place, name) ?? settingAt(files, place, key ?? name);
}

/** What the render changes besides, because of the edit. */
async function sideEffects(
  render: Renderer,
  edit: Edit,
  before: Files,
  run: PipelineRun,
  isIndirect: boolean,
): Promise<string[]> {
  const { tolerates } = kindOf(edit);
  const fields = isIndirect || tolerates ? changedFields(run.input, run.files).map(({ after }) => after) : [];
  if (fields.length === 0) return [];
  const { files: unedited } = await runMutators(render, before);
  const strays = fields.filter((it) => !sameValue(readField(unedited, it).value, readField(run.files, it).value));
  const refused = strays.find(({ path }) => tolerates?.(edit.spec, path.map(String)) === false);
  if (refused)
    throw cannotEdit(`The pipeline would then also change ${describeAddress(refused)}. Change the pipeline by hand.`);
  return strays[0]
    ? [`The pipeline then also changes ${describeAddress(strays[0])}${strays.length > 1 ? ', and more' : ''}.`]
    : [];
}

export function describeAddress({ file, resource, path }: Address): string {
  return [formatSteps(path), resource ?? file].filter(Boolean).join(' of ');
}
