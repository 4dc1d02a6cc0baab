import {
  editDocument,
  editYamlFile,
  type Files,
  folderOf,
  isInside,
  isKustomizationPath,
  isMap,
  listAt,
  relativeTo,
  textOf,
  withTexts,
} from '@veranda/krm';
import {
  type Address,
  type ChangedField,
  type Content,
  changedFields,
  contentOf,
  otherThan,
  readField,
  subjectKey,
  writeField,
} from '@veranda/merge';
import { isBuiltAsWritten } from './built-overwrites';
import { asBuilt, outputAsFiles, steeringFiles } from './built-sources';
import type { OpenMerge } from './merge-record';
import { type OverlayAtStake, overlaysAtStake } from './overlays-at-stake';
import { type Overwrite, onlyFiles } from './overwrite';
import { runMutators } from './pipeline-run';
import type { Remedy } from './remedies';
import { describeSubject, subjectOf } from './subjects';
import type { MergeTools } from './tools';

type Candidate = Omit<Remedy, 'alsoChanges'>;

/** Each costs a build. */
const MOST_TRIED = 12;

/** The ways to make each overlay of an overwrite build `content` as it is written. */
export async function* builtRemediesFor(
  tools: MergeTools,
  draft: Files,
  merge: OpenMerge,
  overwrite: Overwrite,
  content: Content,
): AsyncGenerator<Remedy> {
  const { overlay = '', alike = [], side } = overwrite;
  const atStake = new Map((await overlaysAtStake(merge, draft)).map((it) => [it.overlay, it]));
  const waysIn = (files: Files, folder: string): AsyncGenerator<Remedy> => {
    const one = atStake.get(folder) ?? { overlay: folder, within: (all: Files): Files => all };
    return remediesIn(tools, files, merge.sources[side], overwrite, content, one);
  };
  const inAll = async (first: Remedy): Promise<Remedy | undefined> => {
    const steps = [first];
    for (const other of alike) {
      const { done, value } = await waysIn(steps.at(-1)?.files ?? draft, other).next();
      if (done) return undefined;
      steps.push(value);
    }
    const [{ kind, label } = first, ...more] = steps.filter((step) => step.kind !== null);
    return {
      kind,
      label: more.length === 0 ? label : `${label}, and the like in ${more.length} more`,
      files: steps.at(-1)?.files ?? draft,
      alsoChanges: [...new Map(steps.flatMap((it) => it.alsoChanges).map((it) => [subjectKey(it), it])).values()],
    };
  };
  for await (const first of waysIn(draft, overlay)) {
    const remedy = await inAll(first);
    if (remedy) yield remedy;
  }
}

/** `own` is the package as the person's side had it. */
async function* remediesIn(
  tools: MergeTools,
  draft: Files,
  own: Files,
  { sources, addresses, side, isPatched, target }: Overwrite,
  content: Content,
  { overlay, within }: Omit<OverlayAtStake, 'isAlone'>,
): AsyncGenerator<Remedy> {
  const address = addresses[side];
  // A target's output may name the resource otherwise than the side's does, as another environment would.
  const builtAt = target ? addresses[otherThan(side)] : address;
  const wanted = writeField(isPatched ? sources[side] : draft, address, content);
  // The resource stays as it is where a patch sets the value, since other overlays may build on it.
  const written = isPatched ? draft : wanted;
  const build = async (files: Files): Promise<Files | undefined> => {
    if (!target) return asBuilt(tools, (await runMutators(tools.render, within(files))).files, overlay, isPatched);
    const output = await tools.output(files, overlay, target.path);
    return output === undefined ? undefined : outputAsFiles(output, target.path);
  };
  const steeringIn = (files: Files): readonly string[] => target?.inputs ?? steeringFiles(within(files));
  const before = await build(written);
  if (!before) return;
  if (isBuiltAsWritten(wanted, before, address, builtAt))
    return yield { kind: null, label: 'Keep the value', files: written, alsoChanges: [] };

  const offered = new Set<Remedy['kind']>();
  const candidates = [
    ...(address.path.length === 0 ? listed(written, overlay, address.file) : []),
    ...reverted(written, own, steeringIn),
  ];
  for (const candidate of candidates) {
    const built = offered.has(candidate.kind) ? undefined : await build(candidate.files);
    if (!built || !isBuiltAsWritten(wanted, built, address, builtAt)) continue;
    offered.add(candidate.kind);
    const steering = steeringIn(written);
    const changes = changedFields(before, built).map(({ after }) => subjectOf(after));
    const alsoChanges = changes.filter(
      (change) => !steering.includes(change.file) && subjectKey(change) !== subjectKey(builtAt),
    );
    yield { ...candidate, alsoChanges };
  }
}

function listed(files: Files, overlay: string, file: string): Candidate[] {
  const path = [...files.keys()].find((one) => isKustomizationPath(one) && folderOf(one) === overlay);
  if (!path || !isInside(file, overlay)) return [];
  const text = editYamlFile(textOf(files.get(path)) ?? '', ({ document }) => {
    const { value } = document;
    return isMap(value)
      ? editDocument(document, { ...value, resources: [...listAt(value, 'resources'), relativeTo(file, overlay)] })
      : undefined;
  });
  return [{ kind: 'list', label: `List ${file} in ${path}`, files: withTexts(files, [[path, text]]) }];
}

/** Each change that the other side made to the kustomizations and patches, taken back by itself. */
function reverted(files: Files, own: Files, steeringIn: (files: Files) => readonly string[]): Candidate[] {
  const steering = steeringIn(files);
  const shared = steering.filter((path) => own.has(path));
  const changes = changedFields(onlyFiles(own, shared), onlyFiles(files, shared)).map((field) =>
    wholeAddition(own, field),
  );
  return [...new Map(changes.map((field) => [subjectKey(field.after), field])).values()]
    .slice(0, MOST_TRIED)
    .map(({ before, after }) => {
      const without = writeField(files, after, contentOf(readField(own, before).text));
      // A patch that nothing names any more would count as a resource.
      const named = steeringIn(without);
      const unused = steering.filter((path) => !own.has(path) && !named.includes(path));
      const label = `Leave out the change to ${describeSubject(after)}`;
      return {
        kind: 'revert',
        label,
        files: withTexts(
          without,
          unused.map((path) => [path, null]),
        ),
      };
    });
}

/** A new entry of a list goes as one. Without its fields alone, an empty one would stay. */
function wholeAddition(own: Files, field: ChangedField): ChangedField {
  const above = (address: Address): Address => ({ ...address, path: address.path.slice(0, -1) });
  const parent = { before: above(field.before), after: above(field.after) };
  const isInEntry = parent.before.path.some((step) => typeof step !== 'string');
  return isInEntry && !readField(own, parent.before).present ? wholeAddition(own, parent) : field;
}
