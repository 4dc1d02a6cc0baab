import { type Entry, isCollection, type ScalarNode, stringAt, type YamlDocument, type YamlNode } from '@veranda/krm';
import { helmPlaces } from './helm-places';
import { commentedOut, dataLinesIn, patchesData } from './loose-places';
import {
  assignedIn,
  decoded,
  documentsWhere,
  entryAt,
  isReal,
  itemsOf,
  type Place,
  scalarsIn,
  shifted,
} from './places';

/** What one file says about secrets, whatever the other files hold. */
export interface Scan {
  readonly places: Place[];
  /** The names of the setters that fill them. */
  readonly setters: string[];
  /** The files that a Secret is generated from, as they are written here. */
  readonly inputs: string[];
  /** Likewise, the files that patch a Secret. */
  readonly patches: string[];
}

const MENTIONS_SECRET =
  /(?<!`)\bkind["']?\s*:\s*([!&]\S*\s+)*["']?Secret(List|Generator)?\b|\bsecretGenerator["']?\s*:|\bpath["']?:\s*["']?\/stringData\b/;
const MAY_PATCH = /\bpatches(Json6902)?["']?:/;
/** `kubectl apply` copies the whole Secret into this annotation. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export function mentionsSecret(text: string): boolean {
  return MENTIONS_SECRET.test(text);
}

export function scanFile(path: string, text: string): Scan {
  const pieces = /\.(md|markdown)$/i.test(path) ? fencedIn(text) : [{ text, at: 0 }];
  const scans = pieces.flatMap((piece) =>
    documentsWhere(piece.text, (it) => mentionsSecret(it) || MAY_PATCH.test(it)).map(({ document, offset }) => {
      const scan = scanDocument(document);
      return { ...scan, places: shifted(scan.places, piece.at + offset) };
    }),
  );
  return {
    places: [...scans.flatMap(({ places }) => places), ...helmPlaces(path, text)],
    setters: scans.flatMap(({ setters }) => setters),
    inputs: scans.flatMap(({ inputs }) => inputs),
    patches: scans.flatMap(({ patches }) => patches),
  };
}

/** A README's examples are read one by one, so that a Secret among them does not mask its prose. */
function fencedIn(text: string): { text: string; at: number }[] {
  let end = 0;
  return text.split(/(^[ \t]*(?:```|~~~).*\r?\n?)/m).map((piece) => {
    end += piece.length;
    return { text: piece, at: end - piece.length };
  });
}

function scanDocument({ root, text }: YamlDocument): Scan {
  const retired = mentionsSecret(text) ? commentedOut(text, dataLinesIn) : [];
  const scan: Scan = { places: retired, setters: [], inputs: [], patches: [] };
  if (root && isCollection(root.node)) visit(root.node, text, scan);
  else if (mentionsSecret(text)) {
    // It does not parse. Any word of it may name a file.
    const inputs = /[sS]ecretGenerator/.test(text) ? (text.match(/[^\s"',:=[\]{}]+/g) ?? []) : [];
    return { places: [...retired, ...dataLinesIn(text)], setters: settersIn(text), inputs, patches: [] };
  }
  return scan;
}

/** A Secret may lie at any depth: in a List, in a custom resource, or as text in a kustomization's patch. */
function visit(node: YamlNode, text: string, scan: Scan, kind = stringAt(node.value, 'kind')): void {
  if (node.kind === 'scalar' && typeof node.value === 'string' && mentionsSecret(node.value)) addText(node, text, scan);
  if (!isCollection(node)) return;
  if (kind === 'Secret') {
    add(entryAt(node, 'data'), scan, decoded);
    add(entryAt(node, 'stringData'), scan, assignedIn);
    add(entryAt(entryAt(entryAt(node, 'metadata')?.node, 'annotations')?.node, LAST_APPLIED), scan);
  }
  // The API server gives the items of a SecretList without their kind.
  if (kind === 'SecretList')
    for (const item of itemsOf(entryAt(node, 'items')?.node)) visit(item, text, scan, 'Secret');
  for (const generator of kind === 'SecretGenerator' ? [node] : itemsOf(entryAt(node, 'secretGenerator')?.node)) {
    add(entryAt(generator, 'literals'), scan, assignedIn, ({ values: [literal = ''] }) =>
      assignedIn(literal).some(isReal),
    );
    const sources = ['env', 'envs', 'files'].flatMap((key) => entryAt(generator, key)?.node.value ?? []).flat();
    for (const source of sources) scan.inputs.push(String(source).replace(/^[^=]*=/, ''));
  }
  if (entryAt(node, 'target')) addPatch(node, scan);
  if (/^\/stringData\b/.test(stringAt(node.value, 'path') ?? '')) add(entryAt(node, 'value'), scan);
  for (const entry of node.entries) visit(entry.node, text, scan);
}

/** A target that names no kind may be a Secret of any base. A kind is a regular expression, such as `Secret|ConfigMap`. */
function addPatch(node: YamlNode, scan: Scan): void {
  const kind = stringAt(node.value, 'target', 'kind');
  if (kind !== undefined && !/\bSecret\b/.test(kind)) return;
  const [patch, file] = [entryAt(node, 'patch'), stringAt(node.value, 'path')];
  if (file) scan.patches.push(file);
  if (patch?.node.kind === 'scalar' && mayPatchSecret(String(patch.node.value))) addText(patch.node, patch.text, scan);
  // Flux writes the operations out.
  for (const operation of itemsOf(patch?.node)) {
    if (patchesData(`path: ${stringAt(operation.value, 'path')}`)) add(entryAt(operation, 'value'), scan, decoded);
  }
}

export function mayPatchSecret(patch: string): boolean {
  return !/\bkind["']?:\s*["']?ConfigMap\b/.test(patch);
}

function addText({ start, end, value, style }: ScalarNode, document: string, scan: Scan): void {
  for (const name of settersIn(String(value))) scan.setters.push(name);
  // Only in a block do the lines of the value stand as they are.
  if (style === 'literal' || style === 'folded') {
    for (const place of shifted(dataLinesIn(document.slice(start, end)), start)) scan.places.push(place);
    return;
  }
  const values = dataLinesIn(String(value)).flatMap((place) => place.values.filter(isReal));
  if (values.length > 0) scan.places.push({ start, end, values: [String(value), ...values] });
}

function add(
  entry: Entry | undefined,
  scan: Scan,
  read?: (value: string) => string[],
  counts = (_place: Place): boolean => true,
): void {
  if (!entry) return;
  const written = entry.text.slice(entry.start, entry.end);
  // Such as `# was: the old value`, at the end of a line.
  const retired = [...written.matchAll(/(\s# ?(?!kpt-)[\w.-]+(?:: +|=))(\S.*)/g)].map(
    ({ index, 1: key = '', 2: value = '' }): Place => {
      const start = entry.start + index + key.length;
      return { start, end: start + value.length, values: [value] };
    },
  );
  const places = scalarsIn(entry.node, read);
  for (const place of [...places.filter(counts), ...retired]) scan.places.push(place);
  const source = entry.node.kind === 'alias' ? lineAround(entry.text, entry.node.target) : '';
  // Flux fills a variable much as a setter is filled.
  const variables = places.flatMap(({ values: [value = ''] }) =>
    [...value.matchAll(/\$\{(\w+)/g)].map(([, name = '']) => name),
  );
  for (const name of [...settersIn(written + source), ...variables]) scan.setters.push(name);
}

function lineAround(text: string, { start, end }: YamlNode): string {
  return text.slice(start, text.indexOf('\n', end) + 1 || undefined);
}

/** The setters that the `kpt-set` comments of a text use. */
export function settersIn(text: string): string[] {
  return (text.match(/#\s*kpt-set:.*/g) ?? []).flatMap((mark) =>
    [...mark.matchAll(/\$\{([^{}]*)\}/g)].map(([, name = '']) => name),
  );
}
