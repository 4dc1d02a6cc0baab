import {
  type Entry,
  type Files,
  getField,
  type Identity,
  identityKey,
  identityLabel,
  identityOf,
  isDataPath,
  KPTFILE,
  lineAt,
  type PlacedPart,
  parseYaml,
  textOf,
  upstreamIdentityOf,
  type Value,
  type YamlFile,
} from '@veranda/krm';
import type { Place } from '../model';
import { withoutBookkeeping } from './bookkeeping';

/** One YAML document of one side. */
export interface Doc extends PlacedPart {
  readonly file: string;
  /** Its data without bookkeeping; undefined if it is blank or only comments. */
  readonly content: Value | undefined;
  readonly identity: Identity;
  readonly label: string | null;
  /** The keys of its identity as it is now, and as its marks record it. Undefined if it has no name to go by. */
  readonly own: string | undefined;
  readonly mark: string | undefined;
}

export function isJsonPath(path: string): boolean {
  return path.endsWith('.json');
}

/** The YAML in a file, if it can be merged as data. */
export function dataFileAt(files: Files, path: string): YamlFile | undefined {
  const text = isDataPath(path) ? textOf(files.get(path)) : undefined;
  const yaml = text === undefined ? undefined : parseYaml(text);
  return yaml?.parts.some(({ document }) => document.fault) ? undefined : yaml;
}

export function docsOf(file: string, yaml: YamlFile | undefined): Doc[] {
  return (yaml?.parts ?? []).map(({ separator, document, offset, line }) => {
    const { value } = document;
    const identity = identityOf(value);
    const isResource = identity.kind !== '' && getField(value, 'apiVersion') !== undefined;
    const named = isResource && identity.name !== '' && file !== KPTFILE;
    return {
      separator,
      document,
      offset,
      line,
      file,
      content: value === undefined ? undefined : withoutBookkeeping(value, file),
      identity,
      label: isResource ? identityLabel(identity) : null,
      own: named ? identityKey(identity) : undefined,
      mark: named ? identityKey(upstreamIdentityOf(document)) : undefined,
    };
  });
}

export function separatorCommentOf({ separator }: Doc): string {
  return separator.slice('---'.length).trim();
}

/** The lines of an entry, or of the whole document. */
export function placeOf(doc: Doc, entry?: Entry): Place {
  const end = entry?.end ?? doc.document.text.trimEnd().length;
  return { file: doc.file, line: lineAt(doc, entry?.start ?? 0), endLine: lineAt(doc, end) };
}

/** All the lines of a file that is not read as data. */
export function placeOfFile(files: Files, file: string): Place | null {
  const text = textOf(files.get(file));
  return text === undefined ? null : { file, line: 1, endLine: text.replace(/\n$/, '').split('\n').length };
}
