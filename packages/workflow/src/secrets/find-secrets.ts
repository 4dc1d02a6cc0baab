import { Buffer } from 'node:buffer';
import { baseNameOf, bytesOf, type Files, folderOf, isDataPath, joinPaths, textOf } from '@veranda/krm';
import { helmValuesIn } from './helm-places';
import { keyedPlaces } from './keyed-places';
import { dataLinesIn, entriesIn } from './loose-places';
import { assignedIn, isReal, type Place } from './places';
import { mayPatchSecret, mentionsSecret, type Scan, scanFile, settersIn } from './scan-file';
import { setterPlaces } from './setter-places';
import { SHORTEST_WORD, wordFinder } from './word-finder';

/** What is secret in some versions of a package. It is plain data, and holds no file. */
export interface FoundSecrets {
  /** The files that are secret from end to end. */
  readonly whole: readonly string[];
  /** The patches of a Secret's data, in which any value may be one. */
  readonly patches: readonly string[];
  /** The setters that fill a Secret. */
  readonly setters: readonly string[];
  /**
   * The other fields that they fill, as `key: value`, since a build drops the comments that say so. Also the Helm values
   * that a built Secret holds.
   */
  readonly fields: readonly string[];
  /** The paths of the Helm values that a build has shown to fill a Secret. They are secret whatever they hold. */
  readonly keys: readonly string[];
  /** By file. Those at `keys` are also under `AT_KEYS`, since built output has other files. */
  readonly values: ReadonlyMap<string, readonly string[]>;
  /** The values that are also part of a name or a key, such as `postgres`. Elsewhere these are words, not copies. */
  readonly common: readonly string[];
  /** Set if the files could not be read, so that any message may quote a secret, and any setter be one. */
  readonly isUnread?: true;
}

export const NO_SECRETS: FoundSecrets = {
  whole: [],
  patches: [],
  setters: [],
  fields: [],
  keys: [],
  values: new Map(),
  common: [],
};

/** No file has this path. */
export const AT_KEYS = '/';

const NAME = /\b(?:name|namespace|image)["']?:[ \t]*[^\s,]+/g;
const KEY = /^[ \t-]*["']?[\w./][\w./-]*(?=["']?:(?:\s|$))/gm;
/** In a value that is a config file of its own. */
const CREDENTIAL = /(?:password|passwd|token|secret|auth|key)\w{0,20}["']?[ \t]{0,9}[:=][ \t]{0,9}["']?([^\s"',]+)/gi;
const ENCRYPTED_FILE = /\b(sops_)?mac["']? ?[:=] ?["']?ENC\[/;
const MOST_LINKS = 40;

/** One version may lack the Secret, or the kustomization, that makes a value of another secret. So all count for each. */
export function findSecrets(versions: readonly Files[], earlier = NO_SECRETS): FoundSecrets {
  const texts = new Map<string, Set<string>>();
  const scans: Scan[] = [];
  const [whole, patches] = [new Set(earlier.whole), new Set(earlier.patches)];
  for (const files of versions) {
    for (const [path, file] of files) {
      const text = textOf(file);
      if (text === undefined) {
        // Such as a Secret that was saved as UTF-16.
        if (mentionsSecret(Buffer.from(bytesOf(file)).toString('latin1').replaceAll('\0', ''))) whole.add(path);
        continue;
      }
      if (isBookkeeping(path)) continue;
      texts.set(path, (texts.get(path) ?? new Set<string>()).add(text));
      const scan = scanFile(path, text);
      const locate = (written: string): string => linkedFrom(files, joinPaths(folderOf(path), written));
      for (const input of scan.inputs) whole.add(locate(input));
      for (const patch of scan.patches) patches.add(locate(patch));
      scans.push(scan);
    }
  }
  const patchSetters = [...patches].flatMap((path) =>
    [...(texts.get(path) ?? [])].filter((text) => patchPlaces(text).length > 0).flatMap(settersIn),
  );
  const setters = new Set([...earlier.setters, ...scans.flatMap((scan) => scan.setters), ...patchSetters]);
  const isPlain = whole.size + patches.size + setters.size + earlier.values.size + earlier.keys.length === 0;
  if (isPlain && scans.every(({ places }) => places.length === 0)) return NO_SECRETS;

  const marks = { whole, patches, setters, fields: new Set<string>() };
  const keys = new Set(earlier.keys);
  const values = new Map(earlier.values);
  const fields = new Set(earlier.fields);
  const names = [...texts.keys(), ...earlier.common];
  for (const [path, all] of texts) {
    for (const text of all) {
      const keyed = isDataPath(path) ? placesAtKeys(text, keys) : [];
      const places = [...placesIn(path, text, marks), ...keyed];
      for (const [name, some] of [
        [path, places],
        [AT_KEYS, keyed],
      ] as const) {
        const own = some.flatMap((place) => place.values.filter(isReal)).flatMap(spellings);
        if (own.length > 0) values.set(name, [...new Set([...(values.get(name) ?? []), ...own])]);
      }
      for (const place of places) if (place.key !== undefined) fields.add(fieldOf(place));
      const open = replaced(text, places, () => '');
      for (const pattern of [NAME, KEY]) names.push(open.match(pattern)?.join('\n') ?? '');
    }
  }
  const named = names.join('\n');
  const words = [...values.values()].flat().filter((value) => value.length >= SHORTEST_WORD);
  const common = new Set(wordFinder(words)(named).map(({ start, end }) => named.slice(start, end)));
  return {
    whole: [...whole],
    patches: [...patches],
    fields: [...fields],
    keys: earlier.keys,
    setters: [...setters],
    values,
    common: [...common],
  };
}

export function uniteSecrets(all: readonly FoundSecrets[]): FoundSecrets {
  const some = [...new Set(all)];
  const values = new Map<string, Set<string>>();
  for (const [path, own] of some.flatMap((found) => [...found.values])) {
    const united = values.get(path) ?? new Set();
    for (const value of own) united.add(value);
    values.set(path, united);
  }
  const united = (key: 'whole' | 'patches' | 'setters' | 'fields' | 'keys' | 'common'): string[] => [
    ...new Set(some.flatMap((it) => it[key])),
  ];
  return {
    whole: united('whole'),
    patches: united('patches'),
    setters: united('setters'),
    fields: united('fields'),
    keys: united('keys'),
    values: new Map([...values].map(([path, own]) => [path, [...own]])),
    common: united('common'),
  };
}

export interface Marks extends Readonly<Record<'whole' | 'patches' | 'setters' | 'fields', ReadonlySet<string>>> {
  readonly isUnread?: true | undefined;
}

export function placesIn(path: string, text: string, { whole, patches, setters, fields, isUnread }: Marks): Place[] {
  if (isBookkeeping(path)) return [{ start: 0, end: text.length, values: [] }];
  if (whole.has(path)) {
    const isOpen = isReal(text) && !ENCRYPTED_FILE.test(text);
    return isOpen ? [{ start: 0, end: text.length, values: [text, ...assignedIn(text)] }] : [];
  }
  return [
    ...(patches.has(path) ? patchPlaces(text) : []),
    ...scanFile(path, text).places,
    ...(setters.size > 0 || isUnread ? setterPlaces(text, (name) => isUnread ?? setters.has(name)) : []),
    ...(fields.size > 0
      ? [...entriesIn(text), ...helmValuesIn(text)]
          .filter((place) => fields.has(fieldOf(place)))
          .map((place) => valueOnly(text, place))
      : []),
  ].filter(({ values: [value = ''] }) => isReal(value));
}

export function placesAtKeys(text: string, keys: ReadonlySet<string>): Place[] {
  if (keys.size === 0 || !text.includes(':')) return [];
  return keyedPlaces(text).flatMap(({ key = '', ...place }) =>
    keys.has(key) && isReal(place.values[0] ?? '') ? place : [],
  );
}

function patchPlaces(text: string): Place[] {
  return mayPatchSecret(text) ? dataLinesIn(text) : [];
}

export function fieldOf({ key, values: [value] }: Place): string {
  return `${key}: ${value}`;
}

/** Without the comment after it. */
function valueOnly(text: string, place: Place): Place {
  const comment = text.slice(place.start, place.end).search(/\s#/);
  return comment < 0 ? place : { ...place, end: place.start + comment };
}

/** The record of an open merge holds each side's files, as JSON. */
function isBookkeeping(path: string): boolean {
  return baseNameOf(path) === '.veranda-merge';
}

/** The forms in which a copy of a value, or of what matters in it, may be written. */
function spellings(value: string): string[] {
  const trimmed = value.trim();
  const credentials = [...trimmed.matchAll(CREDENTIAL)].map(([, credential = '']) => credential);
  // The lines of a key in PEM.
  const lines = trimmed.includes('\n') ? (trimmed.match(/^[\w+/=]{20,}(?=\r?$)/gm) ?? []) : [];
  return [
    trimmed,
    JSON.stringify(trimmed).slice(1, -1),
    Buffer.from(value).toString('base64'),
    ...credentials.filter(isReal),
    ...lines,
  ];
}

function linkedFrom(files: Files, path: string, links = 0): string {
  const file = files.get(path);
  if (file?.mode !== 'symlink' || links === MOST_LINKS) return path;
  return linkedFrom(files, joinPaths(folderOf(path), Buffer.from(bytesOf(file)).toString()), links + 1);
}

/** Places that overlap are replaced as one. */
export function replaced(
  text: string,
  places: readonly Pick<Place, 'start' | 'end'>[],
  replace: (secret: string) => string,
): string {
  const joined: { start: number; end: number }[] = [];
  for (const { start, end } of places.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  const pieces = joined.map(
    ({ start, end }, at) => text.slice(joined[at - 1]?.end, start) + replace(text.slice(start, end)),
  );
  return pieces.join('') + text.slice(joined.at(-1)?.end);
}
