import { type Release, VALUES_FILE } from '@veranda/helm';
import {
  cloneValue,
  editDocument,
  editYamlFile,
  type FieldPath,
  type Files,
  getField,
  identityOf,
  isDataPath,
  isEncrypted,
  isEncryptedFile,
  isScalar,
  joinPaths,
  KUSTOMIZATION_NAMES,
  listAt,
  mapAt,
  parseYaml,
  stringifyYaml,
  textOf,
  textsOf,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { appendTo, imageEntry, setImage, setNamed } from '../declared/amended';
import { withoutHash } from '../impact/difference';
import type { Target } from '../target';
import { defaultsOf, leavesOf, mergeValues, valuesIn, withField } from '../values/values';
import type { Texts } from './field';

/** A field of a resource, and what it should be. */
export interface Wish {
  readonly resource: ValueMap;
  readonly path: FieldPath;
  readonly value: Value;
}

/** Ways in which a target's own files could fulfil a wish, the smallest first. Only a build can tell which of them works. */
export async function overlayEdits(target: Target, files: Files, wish: Wish): Promise<Texts[]> {
  const { declaration, kind, path, valuesFile } = target;
  const { releases } = await target.build();
  const keys = releases.flatMap((release) => valueKeysFor(release, wish));
  const inValuesFile = (file: string): Texts[] =>
    keys.flatMap((key) => rewritten(files, file, (values) => withField(values, key.path, key.value)));
  const onObject = async (at: FieldPath, value: Value): Promise<Texts[]> =>
    declaration ? overlayEdits(declaration.by, files, { resource: declaration.object, path: at, value }) : [];
  const onValues = async (...at: FieldPath): Promise<Texts[]> =>
    (await Promise.all(keys.map((key) => onObject([...at, ...key.path], key.value)))).flat();
  const withPatch = async (...at: FieldPath): Promise<Texts[]> =>
    (
      await Promise.all(patchesFor(wish).map((patch) => onObject(at, [...listAt(declaration?.object, ...at), patch])))
    ).flat();

  switch (kind) {
    case 'helm':
      return inValuesFile(joinPaths(path, valuesFile ?? VALUES_FILE));
    case 'flux-helm-release':
      return onValues('spec', 'values');
    case 'flux-kustomization':
      return [...inKustomization(files, path, wish), ...(await withPatch('spec', 'patches'))];
    case 'argo-application': {
      const source: FieldPath =
        listAt(declaration?.object, 'spec', 'sources').length > 0 ? ['spec', 'sources', 0] : ['spec', 'source'];
      if (releases.length === 0)
        return [...inKustomization(files, path, wish), ...(await withPatch(...source, 'kustomize', 'patches'))];
      const own = target.inputs.filter((file) =>
        releases.some(({ values }) => values.includes(textOf(files.get(file)) ?? '\0')),
      );
      return [...own.flatMap(inValuesFile), ...(await onValues(...source, 'helm', 'valuesObject'))];
    }
    default:
      return [...inDocuments(files, wish), ...inKustomization(files, path, wish)];
  }
}

/** The values of a chart that may give a field, each with what it would have to be. */
function valueKeysFor(
  { chart, values }: Release,
  { resource, path, value }: Wish,
): { path: FieldPath; value: Value }[] {
  const [old, key] = [valueAt(resource, path), String(path.at(-1))];
  const likeness = (at: readonly string[]): number =>
    at.filter((step) => path.includes(step) || step.includes(key.slice(0, 5))).length - at.length / 10;
  const leaves = leavesOf(mergeValues(defaultsOf(chart.files), valuesIn(...values)));
  const same = leaves.flatMap((leaf) => {
    const piece =
      leaf.value === old
        ? value
        : isScalar(leaf.value)
          ? pieceFor(String(old), String(leaf.value), String(value))
          : undefined;
    return piece === undefined ? [] : { path: leaf.path, value: piece };
  });
  // An empty tag stands for the chart's own version.
  const tag = key === 'image' ? imageEntry(String(value)).newTag : undefined;
  const tags = leaves.flatMap((leaf) =>
    tag && leaf.path.at(-1) === 'tag' && !leaf.value ? { path: leaf.path, value: tag } : [],
  );
  return [...same, ...tags].sort((a, b) => likeness(b.path) - likeness(a.path)).slice(0, 4);
}

/** What a piece of a text must become for the whole to become another. */
export function pieceFor(whole: string, piece: string, wanted: string): string | undefined {
  const at = piece.length > 2 || piece === whole ? whole.lastIndexOf(piece) : -1;
  const [before, after] = [whole.slice(0, at), whole.slice(at + piece.length)];
  const fits = at >= 0 && wanted.startsWith(before) && wanted.slice(before.length).endsWith(after);
  return fits ? wanted.slice(before.length, wanted.length - after.length) : undefined;
}

function rewritten(files: Files, file: string, change: (value: Value | undefined) => Value | undefined): Texts[] {
  const text = textOf(files.get(file));
  if (text === undefined || isEncryptedFile(text)) return [];
  const at = parseYaml(text).parts.findIndex(({ document }) => document.root);
  if (at < 0) return [{ [file]: `${text.replace(/[^\n]$/, '$&\n')}${stringifyYaml(change(undefined) ?? {})}` }];
  return [
    {
      [file]: editYamlFile(text, ({ document }, index) =>
        index === at ? editDocument(document, change(document.value) ?? {}) : undefined,
      ),
    },
  ];
}

/** In the resource itself, or in a patch that it has already. */
function inDocuments(files: Files, wish: Wish): Texts[] {
  const { kind, name } = identityOf(wish.resource);
  return Object.entries(textsOf(files)).flatMap(([file, text]): Texts[] => {
    if (!isDataPath(file) || !text.includes(kind)) return [];
    return parseYaml(text).parts.flatMap(({ document }, at): Texts[] => {
      const own = identityOf(document.value);
      if (own.kind !== kind || !name.includes(own.name) || isEncrypted(document.value)) return [];
      const edited = editDocument(document, grafted(document.value, wish.resource, wish.path, wish.value));
      return [{ [file]: editYamlFile(text, (_part, index) => (index === at ? edited : undefined)) }];
    });
  });
}

/** `patch` with a field of `built` set. The items of a list are found by their names. */
function grafted(patch: Value | undefined, built: Value | undefined, [step, ...rest]: FieldPath, value: Value): Value {
  if (step === undefined) return value;
  const child = valueAt(built, [step]);
  if (typeof step === 'string') return { ...mapAt(patch), [step]: grafted(getField(patch, step), child, rest, value) };
  const name = getField(child, 'name');
  if (name === undefined) return withField(built, [step, ...rest], value) ?? null;
  const items = listAt(patch);
  const at = items.findIndex((item) => getField(item, 'name') === name);
  return at < 0
    ? [...items, grafted({ name }, child, rest, value)]
    : items.with(at, grafted(items[at], child, rest, value));
}

/** None if the folder has no kustomization. */
export function amendKustomization(files: Files, folder: string, amend: (kustomization: ValueMap) => void): Texts[] {
  const file = KUSTOMIZATION_NAMES.map((name) => joinPaths(folder, name)).find((path) => files.has(path));
  if (file === undefined) return [];
  return rewritten(files, file, (written) => {
    const kustomization = cloneValue(mapAt(written) ?? {});
    amend(kustomization);
    return kustomization;
  });
}

/** One merge patch for several fields of a resource. */
export function onePatchFor(files: Files, folder: string, resource: ValueMap, wishes: readonly Wish[]): Texts[] {
  return amendKustomization(files, folder, (kustomization) => {
    const { apiVersion = null, kind = null } = resource;
    const name = nameBefore(kustomization, identityOf(resource).name);
    const patch = wishes.reduce<Value>((sofar, { path, value }) => grafted(sofar, resource, path, value), {
      apiVersion,
      kind,
      metadata: { name },
    });
    appendTo(kustomization, 'patches', [{ target: { kind, name }, patch: stringifyYaml(patch) }]);
  });
}

function inKustomization(files: Files, folder: string, wish: Wish): Texts[] {
  const file = KUSTOMIZATION_NAMES.map((name) => joinPaths(folder, name)).find((path) => files.has(path));
  if (file === undefined) return [];
  const { resource, path, value } = wish;
  const amended = (amend: (kustomization: ValueMap) => void): Texts[] => amendKustomization(files, folder, amend);
  const name = nameBefore(valuesIn(textOf(files.get(file)) ?? ''), identityOf(resource).name);
  const image = path.at(-1) === 'image' && imageEntry(`${imageEntry(String(valueAt(resource, path))).name}=${value}`);
  return [
    ...(image ? amended((it) => setImage(it, image)) : []),
    ...(path.join('.') === 'spec.replicas' ? amended((it) => setNamed(it, 'replicas', { name, count: value })) : []),
    ...patchesFor(wish, name).flatMap((patch) => amended((it) => appendTo(it, 'patches', [patch]))),
  ];
}

/** A kustomization's patches see a resource before it gets its prefix and suffix. */
function nameBefore({ namePrefix = '', nameSuffix = '' }: ValueMap, name: string): string {
  const [prefix, suffix] = [String(namePrefix), String(nameSuffix)];
  const stem = withoutHash(name);
  return stem.startsWith(prefix) && stem.endsWith(suffix)
    ? stem.slice(prefix.length, stem.length - suffix.length)
    : stem;
}

/** A merge patch, which outlives a change of order, and a JSON patch, for lists that are not merged. */
function patchesFor({ resource, path, value }: Wish, name = identityOf(resource).name): ValueMap[] {
  const { apiVersion = null, kind = null } = resource;
  const target = { kind, name };
  const pointer = path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  const merge = grafted({ apiVersion, kind, metadata: { name } }, resource, path, value);
  return [merge, [{ op: 'replace', path: pointer, value }]].map((patch) => ({ target, patch: stringifyYaml(patch) }));
}
