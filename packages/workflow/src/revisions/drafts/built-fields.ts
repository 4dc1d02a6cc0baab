import { isInside, isScalar, joinPaths, parseDocument, relativeTo, VerandaError, withTexts } from '@veranda/krm';
import { loadFiles, pathsWithin } from '@veranda/store';
import { type BuiltField, Experiment, editForField, fieldAtLine, originsOf } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import { earlierSecrets } from '../../catalog/revision-secrets';
import { indexOfRevision, type TargetDeps, targetNamed } from '../../targets/indexes';
import type { CompareDeps, Comparison } from '../compare/compare';

/** A line of a target's output. */
interface FieldAddress {
  readonly target: string;
  readonly line: number;
}

async function openField(
  deps: TargetDeps,
  revision: Revision,
  { target: name, line }: FieldAddress,
): Promise<{ experiment: Experiment; field: BuiltField }> {
  const index = await indexOfRevision(deps, revision);
  const target = targetNamed(await index.all(), name, revision);
  const { manifests, reason = '' } = await target.build();
  if (manifests === undefined) throw new VerandaError('conflict', 'not-built', `${name} is not built. ${reason}`);
  return { experiment: new Experiment(index, target), field: await deps.compute(fieldAtLine, manifests, line) };
}

/** The lines that set a built field, by paths from the package. */
export async function traceField(
  deps: TargetDeps,
  revision: Revision,
  address: FieldAddress,
): Promise<{ field: BuiltField; origins: { file: string; line: number }[] }> {
  const { experiment, field } = await openField(deps, revision, address);
  const origins = (await originsOf(experiment, field)).filter(({ file }) => isInside(file, revision.folder));
  const places = new Map(
    origins.map(({ file, line }) => [`${file}:${line}`, { file: relativeTo(file, revision.folder), line }]),
  );
  return { field, origins: [...places.values()] };
}

/** The edit that gives a built field a value. Nothing is saved. */
export async function planFieldEdit(
  deps: TargetDeps & CompareDeps,
  draft: Revision,
  { value: typed, where, ...address }: FieldAddress & { readonly value: string; readonly where: 'here' | 'everywhere' },
): Promise<{ files: Record<string, string>; comparison: Omit<Comparison, 'against'>; targets: string[] }> {
  const { experiment, field } = await openField(deps, draft, address);
  const read = parseDocument(typed).value;
  // A text stays a text, so that the tag 1.10 does not become the number 1.1.
  const value = typeof field.value === 'string' && typeof read !== 'string' ? typed : read;
  if (!isScalar(value))
    throw new VerandaError('invalid', 'cannot-set-field', 'Give a single value, such as 3 or `web:1.2`.');
  const { texts, changes } = await editForField(experiment, field, value, where);
  const { snapshot } = experiment.index.layout;
  const paths = draft.isPlain
    ? draft.ownAmong(Object.keys(texts), snapshot)
    : pathsWithin(Object.keys(texts), draft.folder);
  const [foreign] = Object.keys(texts).filter((path) => !paths.includes(relativeTo(path, draft.folder)));
  if (foreign)
    throw new VerandaError(
      'invalid',
      'cannot-set-field',
      `It is set in ${foreign}, which belongs to another package. Change it in a draft of that.`,
    );
  const files = Object.fromEntries(paths.map((path) => [path, texts[joinPaths(draft.folder, path)] ?? '']));
  const before = await loadFiles(snapshot, paths, draft.folder);
  const comparison = await deps.comparer.compare(
    before,
    withTexts(before, Object.entries(files)),
    await earlierSecrets(deps.compute, draft),
  );
  return { files, comparison, targets: changes.map(({ target }) => target.name) };
}
