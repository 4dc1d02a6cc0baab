import { type Release, VALUES_FILE } from '@veranda/helm';
import {
  CHART_FILE,
  type FieldPath,
  type Files,
  formatProblem,
  getField,
  groupBy,
  isMap,
  listAt,
  mapAt,
  parseYaml,
  relativeTo,
  setField,
  stringAt,
  syntaxProblems,
  textOf,
  type Value,
  type ValueMap,
  VerandaError,
  valueAt,
} from '@veranda/krm';

/** As Helm joins values files: maps are merged, and anything else is replaced. */
export function mergeValues(base: ValueMap, over: ValueMap): ValueMap {
  const merged = { ...base };
  for (const [key, value] of Object.entries(over)) {
    const old = getField(base, key);
    setField(merged, key, isMap(old) && isMap(value) ? mergeValues(old, value) : value);
  }
  return merged;
}

export function valuesIn(...texts: readonly string[]): ValueMap {
  return texts
    .flatMap((text) => parseYaml(text).parts)
    .reduce<ValueMap>((values, { document }) => mergeValues(values, mapAt(document.value) ?? {}), {});
}

/** All that is set over a chart's defaults. */
export function valuesOfRelease({ values, parameters = [] }: Release): ValueMap {
  return parameters.reduce(
    (all, { flag, text }) => {
      const [, name = '', written = ''] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
      const value = flag === 'set' ? parseSetValue(written) : written.replace(/\\(.)/gs, '$1');
      return mapAt(withField(all, parseValuePath(name), value)) ?? all;
    },
    valuesIn(...values),
  );
}

/** Where a text that cannot be read must not pass for one that sets nothing. */
export function checkedValuesIn(label: string, text: string): ValueMap {
  const [problem] = syntaxProblems(label, parseYaml(text));
  if (problem) throw new VerandaError('invalid', problem.code, formatProblem(problem));
  return valuesIn(text);
}

/** A chart's own values, over those of its subcharts. */
export function defaultsOf(files: Files): ValueMap {
  const subcharts = groupBy(files, ([path]) => /^charts\/[^/]+(?=\/)/.exec(path)?.[0]);
  const inner = [...subcharts].map(([folder, members]) => {
    const own: Files = new Map(members.map(([path, file]) => [relativeTo(path, folder), file]));
    return [stringAt(valuesIn(textOf(own.get(CHART_FILE)) ?? ''), 'name') ?? folder, defaultsOf(own)];
  });
  return mergeValues(Object.fromEntries(inner), valuesIn(textOf(files.get(VALUES_FILE)) ?? ''));
}

/** A copy with a field set, and the maps and lists on the way to it made. Undefined removes it, and the maps that this empties. */
export function withField(
  root: Value | undefined,
  [step, ...rest]: FieldPath,
  value: Value | undefined,
): Value | undefined {
  if (step === undefined) return value;
  const child = withField(valueAt(root, [step]), rest, value);
  if (typeof step === 'number') {
    const list = listAt(root);
    return Array.from(
      { length: Math.max(list.length, step + 1) },
      (_none, at) => (at === step ? child : list[at]) ?? null,
    );
  }
  const map = { ...mapAt(root) };
  if (child === undefined) delete map[step];
  else setField(map, step, child);
  return Object.keys(map).length > 0 ? map : undefined;
}

/** Each field that is no map, with its path. */
export function leavesOf(value: Value, path: readonly string[] = []): { path: readonly string[]; value: Value }[] {
  return isMap(value)
    ? Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]))
    : [{ path, value }];
}

/** The longest list that `--set` makes. */
const MOST_ITEMS = 65_536;

/** `a.b[0].c`, where a backslash keeps a dot in a key. */
export function parseValuePath(text: string): FieldPath {
  return [...text.matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/gs)].map(([, index, key = '']) =>
    index ? Math.min(Number(index), MOST_ITEMS) : key.replace(/\\(.)/gs, '$1'),
  );
}

/** As `--set` reads a value. */
export function parseSetValue(text: string): Value {
  if (/^\{.*\}$/s.test(text)) return text.slice(1, -1).split(',').map(parseSetValue);
  const word = text.toLowerCase();
  if (['true', 'false', 'null'].includes(word)) return word === 'null' ? null : word === 'true';
  return /^(0|-?[1-9]\d{0,14})$/.test(text) ? Number(text) : text.replace(/\\(.)/gs, '$1');
}
