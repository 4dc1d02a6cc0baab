import { isDataPath, remembered, textOf, unlessTooLarge } from '@veranda/krm';
import { batchesOf, type LazyFile } from '@veranda/store';
import { lineOf, type Target, type TargetIndex } from '@veranda/targets';

export interface Named {
  readonly kind: string;
  readonly name: string;
}

interface Mentions {
  /** The values of the fields that may refer to a resource. */
  readonly used: ReadonlySet<string>;
  /** As `Kind/name`. */
  readonly defined: ReadonlySet<string>;
}

const SCALAR = /(?:[:-][ \t]+|":|[[,][ \t]*)["']?([a-z0-9][a-z0-9.-]*)["']?(?=[ \t]*(?:[,}\]#\r]|$))/gm;
const KIND = /^kind: *["']?(\w+)/m;
const OWN_NAME = /^metadata:(?:[ \t]*\{ *|(?:.*\r?\n[ #])*? ?)name: *["']?([\w.-]+)/m;

const known = remembered((_file: LazyFile): { mentions?: Mentions } => ({}));

/** The targets whose files name one of some resources, and do not hold it. This reads words, and builds none of them. */
export async function targetsNaming(index: TargetIndex, wanted: readonly Named[]): Promise<Target[]> {
  const files = [...index.layout.snapshot].filter(([path, { mode }]) => isDataPath(path) && mode !== 'symlink');
  for (const batch of batchesOf(files.filter(([, file]) => !known(file).mentions)))
    await Promise.all(
      batch.map(async ([, file]) => {
        known(file).mentions = mentionsIn(textOf(await unlessTooLarge(file.load())) ?? '');
      }),
    );
  const pathsWhere = (holds: (mentions: Mentions) => boolean): Set<string> =>
    new Set(files.flatMap(([path, file]) => (holds(known(file).mentions as Mentions) ? path : [])));
  const sought = wanted.flatMap(({ kind, name }) => {
    const users = pathsWhere(({ used }) => used.has(name));
    return users.size > 0 ? { users, holders: pathsWhere(({ defined }) => defined.has(`${kind}/${name}`)) } : [];
  });
  if (sought.length === 0) return [];
  return (await index.all()).filter((target) => {
    // An object may set the name, in its values or in a patch.
    const inputs = lineOf(target)
      .slice(0, 2)
      .flatMap((it) => it.inputs);
    const spec = JSON.stringify(target.declaration?.object.spec ?? null);
    const isSet = wanted.some(({ name }) => spec.includes(name));
    return sought.some(
      ({ users, holders }) =>
        (isSet ? inputs : target.inputs).some((path) => users.has(path)) &&
        !target.inputs.some((path) => holders.has(path)),
    );
  });
}

function mentionsIn(text: string): Mentions {
  const [used, defined] = [new Set<string>(), new Set<string>()];
  for (const document of text.split(/^---/m)) {
    const [kind, own] = [KIND.exec(document)?.[1], OWN_NAME.exec(document)];
    // The long texts of a CRD refer to nothing.
    if (kind === 'CustomResourceDefinition') continue;
    if (own) defined.add(`${kind}/${own[1]}`);
    const rest = own ? document.replace(own[0], '') : document;
    // A copy, or each word would keep the whole text in memory.
    for (const [, word = ''] of rest.matchAll(SCALAR)) if (!used.has(word)) used.add(Buffer.from(word).toString());
  }
  return { used, defined: new Set([...defined].map((label) => Buffer.from(label).toString())) };
}
