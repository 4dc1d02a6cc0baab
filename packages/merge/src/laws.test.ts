import {
  cloneValue,
  editDocument,
  editYamlFile,
  type FieldPath,
  type Files,
  filesFromTexts,
  fingerprint,
  isMap,
  isScalar,
  parseYaml,
  readPackage,
  setField,
  stringifyYaml,
  syntaxProblems,
  textOf,
  textsOf,
  type Value,
  valueAt,
  visitEntries,
  withIdentityMarks,
  withTexts,
} from '@veranda/krm';
import { corpusPackages, hasCorpus } from '@veranda/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Change, type Conflict, diffPackages, formatSteps, mergePackages, type Sides } from '.';

const KINDS = ['set', 'set', 'add', 'delete', 'comment', 'note', 'reverse', 'drop', 'move', 'crlf'] as const;
const edits = fc.array(fc.record({ kind: fc.constantFrom(...KINDS), file: fc.nat(2), at: fc.nat(60) }), {
  maxLength: 5,
});
type Edit = typeof edits extends fc.Arbitrary<(infer E)[]> ? E : never;

/** Makes one edit as a user would. Whatever it writes holds `token`, which is found nowhere else. */
function applyEdit(files: Files, { kind, file: pick, at }: Edit, token: string): Files {
  const resources = readPackage(files).resources.filter(({ file }) => file.endsWith('.yaml'));
  if (resources.length === 0) return files;
  const { file, index } = resources[pick % resources.length];
  const text = textOf(files.get(file))!;
  if (kind === 'drop') return withTexts(files, [[file, null]]);
  if (kind === 'move')
    return withTexts(files, [
      [file, null],
      [file.replace(/[^/]*$/, `${token.toUpperCase()}.yaml`), text],
    ]);
  if (kind === 'crlf') return withTexts(files, [[file, text.replace(/\r?\n/g, '\r\n')]]);
  const edited = editYamlFile(text, ({ document }, position) => {
    if (position !== index) return undefined;
    const paths: FieldPath[] = [];
    visitEntries(document, (_entry, path) => /^(apiVersion|kind|metadata)$/.test(String(path[0])) || paths.push(path));
    if (paths.length === 0) return undefined;
    const path = paths[at % paths.length];
    const value = cloneValue(document.value!);
    const [parent, step, old] = [
      valueAt(value, path.slice(0, -1)) as Record<string, Value>,
      path.at(-1)!,
      valueAt(value, path),
    ];
    if (kind === 'comment') return editDocument(document, value, [{ path, lineComment: `# ${token}` }]);
    if (kind === 'note') return editDocument(document, value, [{ path, above: [`# ${token}`] }]);
    if (kind === 'set') parent[step] = typeof old === 'string' && old.includes('\n') ? `${token}\n${old}` : token;
    else if (kind === 'reverse') (Array.isArray(parent) ? parent : []).reverse();
    else if (kind === 'delete' && Array.isArray(parent)) parent.splice(Number(step), 1);
    else if (kind === 'delete') delete parent[step];
    else if (isMap(parent)) setField(parent, token, 'added');
    else (parent as Value[]).splice(Number(step), 0, isScalar(old) ? token : { name: token });
    return editDocument(document, value);
  });
  return withTexts(files, [[file, edited]]);
}

function diverge(base: Files, theirs: Edit[], ours: Edit[]): Sides<Files> {
  const apply = (all: Edit[], side: string) =>
    all.reduce((files, edit, n) => applyEdit(files, edit, `zq${side}${n}x`), base);
  return { base, upstream: apply(theirs, 'u'), local: apply(ours, 'l') };
}

const allText = (files: Files) => Object.values(textsOf(files)).join();
const tokensIn = (files: Files) => allText(files).match(/zq[ul]\dx/g) ?? [];
const question = ({ kind, aspect, resource, path }: Conflict) =>
  `${kind} ${aspect} ${resource} ${formatSteps(path).replace(/index=\d+/g, '')}`;

const trailOf = ({ resource, path }: Change) => [resource, ...path.map((step) => fingerprint(step)), ''].join('/');

function checkLaws({ base, upstream, local }: Sides<Files>) {
  // An unrelated upstream file takes the merge past its shortcut for an upstream that is the base.
  const extra = (files: Files) => withTexts(files, [['unrelated.txt', 'new']]);
  expect(mergePackages({ base, upstream: extra(base), local })).toMatchObject({ files: extra(local), conflicts: [] });
  expect(mergePackages({ base, upstream, local: base })).toMatchObject({ files: upstream, conflicts: [] });

  const [clone, next] = [base, upstream].map(withIdentityMarks);
  expect(mergePackages({ base: clone, upstream: next, local: clone }).files).toEqual(next);

  const merged = mergePackages({ base, upstream, local });
  const swapped = mergePackages({ base, upstream: local, local: upstream });
  expect(swapped.conflicts.map(question).sort()).toEqual(merged.conflicts.map(question).sort());
  const marked = mergePackages({ base, upstream, local: withIdentityMarks(local) });
  expect(marked.conflicts.map(question).sort()).toEqual(merged.conflicts.map(question).sort());

  // A side's edits are all there once every conflict goes its way, and so each is in the result or in a conflict.
  const theirs = mergePackages({ base, upstream, local }, { prefer: 'upstream' });
  expect(theirs.conflicts.map(({ id }) => id)).toEqual(merged.conflicts.map(({ id }) => id));
  for (const [side, result] of [
    [local, merged.files],
    [upstream, theirs.files],
  ]) {
    for (const token of tokensIn(side)) expect(allText(result)).toContain(token);
    const made = diffPackages(base, result).map(trailOf);
    for (const change of diffPackages(base, side).filter(
      ({ change }) => change !== 'moved' && change !== 'reordered',
    )) {
      const trail = trailOf(change);
      expect(
        made.some((other) => other.startsWith(trail) || trail.startsWith(other)),
        trail,
      ).toBe(true);
    }
  }

  const resolutions = Object.fromEntries(
    merged.conflicts.filter((c) => c.canKeepBoth).map(({ id }) => [id, { take: 'both' as const }]),
  );
  for (const { files } of [merged, theirs, marked, mergePackages({ base, upstream, local }, { resolutions })]) {
    const texts = Object.entries(textsOf(files)).filter(([path]) => path.endsWith('.yaml'));
    expect(texts.flatMap(([path, text]) => syntaxProblems(path, parseYaml(text)))).toEqual([]);
  }

  // Typing a side's text gives the same data as taking that side.
  const typed = merged.conflicts.map(({ id, canType, sides }) => [
    id,
    canType === 'yaml' ? { yaml: sides.upstream.text } : { take: 'upstream' },
  ]);
  const retyped = mergePackages({ base, upstream, local }, { resolutions: Object.fromEntries(typed) });
  // Typed text spells out what an alias brings, and so does not follow the other side's edit of its anchor.
  const moved = diffPackages(base, local).flatMap(({ resource, path }) => (path[1] === 'anchored' ? resource : []));
  const followsAnchor = ({ resource, path }: Change) =>
    moved.includes(resource) && (path[1] === 'alias' || path[1] === 'merged');
  expect(diffPackages(theirs.files, retyped.files).filter((change) => !followsAnchor(change))).toEqual([]);
  return merged.conflicts.length;
}

const word = fc.constantFrom('a', 'b', 'c', 'd');
const scalar = fc.constantFrom<Value>('x', 'on', 1, null, '', 'one\ntwo\nthree\n', 9007199254740993n);
const { map: body } = fc.letrec<{ value: Value; map: Value }>((tie) => ({
  map: fc.dictionary(word, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    tie('map'),
    fc.array(scalar, { maxLength: 3 }),
    fc.uniqueArray(fc.record({ name: word, value: scalar }, { noNullPrototype: true }), {
      selector: ({ name }) => name,
      maxLength: 4,
    }),
  ),
}));
const WRITTEN = `extra: # on a key
  # above
  anchored: &shared {x: 1, z: [p, q]}
  alias: *shared

  merged:
    <<: *shared
    own: 'quoted' # after
  finalizers: [a, b, c]
# footer
`;
const generated = fc.array(fc.tuple(word, body, fc.boolean()), { minLength: 1, maxLength: 3 }).map((documents) => {
  const texts: Record<string, string> = {};
  for (const [index, [file, spec, isWritten]] of documents.entries()) {
    const text = stringifyYaml({ apiVersion: 'example.com/v1', kind: 'Thing', metadata: { name: `n${index}` }, spec });
    texts[`${file}.yaml`] = [texts[`${file}.yaml`], text + (isWritten ? WRITTEN : '')].filter(Boolean).join('---\n');
  }
  return filesFromTexts(texts);
});

function checkOver(packages: fc.Arbitrary<Files>, numRuns: number) {
  let conflicts = 0;
  const law = fc.property(packages, edits, edits, (base, theirs, ours) => {
    conflicts += checkLaws(diverge(base, theirs, ours));
  });
  fc.assert(law, { numRuns: numRuns * Number(process.env.TIMES ?? 1) });
  expect(conflicts).toBeGreaterThan(numRuns / 20);
}

describe('the laws of a merge', () => {
  it('hold for generated packages', () => checkOver(generated, 500));

  it.skipIf(!hasCorpus())('hold for edited real packages', () => {
    const small = corpusPackages().filter(({ files }) => allText(files).length < 60_000);
    checkOver(
      fc.nat(small.length - 1).map((index) => small[index].files),
      200,
    );
  });
});
