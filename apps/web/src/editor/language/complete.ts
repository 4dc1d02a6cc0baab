import { entryAt, getField, isScalar, type Schema, schemaAt, stringifyYaml, valueAt } from '@veranda/krm';
import { type Cursor, cursorAt } from './cursor';
import { documentation, typeName } from './describe';
import { referencesAt } from './references';
import { kindNameOf, type SchemaLibrary } from './schema-library';

/** Replaces the characters of the file from `start` to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface Suggestion extends Splice {
  readonly label: string;
  readonly role: Cursor['role'];
  readonly detail?: string;
  /** In Markdown. */
  readonly documentation?: string;
  readonly required?: boolean;
  /** Whether there is more to suggest where it leaves the cursor. */
  readonly continues?: boolean;
  readonly also?: Splice;
}

const ANY_RESOURCE: Schema = {
  properties: {
    apiVersion: { type: 'string' },
    kind: { type: 'string' },
    metadata: { type: 'object', properties: { name: { type: 'string' }, namespace: { type: 'string' } } },
  },
};

/** The keys or values that fit at an offset, by the kind of its document. `paths` are the package's files. */
export async function complete(
  library: SchemaLibrary,
  file: string,
  text: string,
  offset: number,
  paths: readonly string[],
): Promise<Suggestion[]> {
  const cursor = cursorAt(text, offset);
  if (!cursor) return [];
  const { role, path, document, bare } = cursor;
  const root = await library.schemaOf(file, document.value);
  const schema = schemaAt(root ?? ANY_RESOURCE, path);
  if (role === 'value' && path.length === 1 && !schema?.enum) {
    if (path[0] === 'kind') return kinds(library, cursor);
    if (path[0] === 'apiVersion') return apiVersions(library, cursor);
  }
  // Alone after a dash, a word may be a whole item as well as the first key of one.
  if (role === 'value' || (bare && typeof path.at(-1) === 'number' && !schema?.properties)) {
    const { start, end } = cursor;
    const references = await referencesAt(file, path, paths, () => library.functions());
    return [
      ...values(cursor, schema),
      ...references.map((named): Suggestion => ({ ...named, start, end, role: 'value' })),
    ];
  }
  // A word alone on its line may also be a list's first item that lacks its dash.
  if (schema?.type === 'array') return bare ? keys(cursor, schema.items, '- ') : [];
  return keys(cursor, schema, '');
}

function keys(
  { start, end, path, document, entry, bare }: Cursor,
  schema: Schema | undefined,
  dash: string,
): Suggestion[] {
  const siblings = valueAt(document.value, path);
  const nested = `\n${' '.repeat(entry.column + dash.length + 2)}`;
  return Object.entries(schema?.properties ?? {})
    .filter(([key]) => getField(siblings, key) === undefined)
    .map(([key, field]) => {
      const opening = field.type === 'array' ? `:${nested}- ` : field.type === 'object' ? `:${nested}` : ': ';
      const next = field.items ?? field;
      return {
        start,
        end,
        text: bare ? dash + key + opening : key,
        label: key,
        role: 'key',
        detail: typeName(field),
        documentation: documentation(field),
        required: schema?.required?.includes(key),
        continues: bare && Boolean(next.properties ?? choicesOf(next) ?? (path.length === 0 || undefined)),
      };
    });
}

function values({ start, end, entry }: Cursor, schema: Schema | undefined): Suggestion[] {
  const isQuoted = entry.node.kind === 'scalar' && entry.node.style !== 'plain';
  return (choicesOf(schema) ?? []).filter(isScalar).map((choice) => ({
    start,
    end,
    text: isQuoted ? String(choice) : stringifyYaml(choice).trim(),
    label: String(choice),
    role: 'value',
    detail: choice === schema?.default ? 'default' : undefined,
  }));
}

export function choicesOf(schema: Schema | undefined): Schema['enum'] {
  return schema?.enum ?? (schema?.type === 'boolean' ? [true, false] : undefined);
}

/** Choosing a kind sets the `apiVersion` that goes with it. */
async function kinds(library: SchemaLibrary, { start, end, document, entry, inFile }: Cursor): Promise<Suggestion[]> {
  const written = entryAt(document, ['apiVersion']);
  const versionSplice = (apiVersion: string): Splice | undefined => {
    const text = `apiVersion: ${apiVersion}`;
    if (entry.inFlow) return undefined;
    if (!written) return { start: inFile(entry.start), end: inFile(entry.start), text: `${text}\n` };
    return { start: inFile(written.start), end: inFile(Math.max(written.node.end, written.indicatorEnd)), text };
  };
  return (await library.kinds()).map(({ apiVersion, kind }) => {
    return { start, end, text: kind, label: kind, role: 'value', detail: apiVersion, also: versionSplice(apiVersion) };
  });
}

async function apiVersions(library: SchemaLibrary, { start, end, document }: Cursor): Promise<Suggestion[]> {
  const all = await library.kinds();
  const ofItsKind = all.filter(({ kind }) => kind === kindNameOf(document.value).kind);
  const versions = new Set((ofItsKind.length > 0 ? ofItsKind : all).map(({ apiVersion }) => apiVersion));
  return [...versions].map((text) => ({ start, end, text, label: text, role: 'value' }));
}
