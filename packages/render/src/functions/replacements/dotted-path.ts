import { type FieldPath, getField, isMap, isScalar, MAX_DEPTH, type Value, type ValueMap } from '@veranda/krm';

/** A key or a position; or the first list item whose `key` is `value`, where an empty key means the item itself. */
type Step = string | { readonly key: string; readonly value: string };

export interface Located {
  readonly path: FieldPath;
  /** The lists and list items to create, in order, before the field can be set. */
  readonly scaffold: readonly (readonly [FieldPath, Value])[];
}

export interface Lookup {
  readonly create: boolean;
  /** Whether `*` stands for every item of a list. Where it does not, `-` stands for the last. */
  readonly wildcards: boolean;
}

/** Reads `spec.containers.[name=web].image`, `metadata.labels.[a.b/c]` or `metadata.labels.a\.b/c`. */
export function parseDottedPath(path: string): Step[] {
  return splitSteps(path).map((written) => {
    const step = written.replaceAll('\\.', '.');
    if (!step.startsWith('[') || !step.endsWith(']')) return step;
    const [key = '', ...value] = step.slice(1, -1).split('=');
    return value.length === 0 ? key : { key, value: value.join('=') };
  });
}

/** At each dot that is neither escaped nor in brackets. Like kustomize, it drops empty steps and outer spaces. */
function splitSteps(path: string): string[] {
  const parts = path.split(/(?<!\\)\./);
  const lastClosing = parts.findLastIndex((part) => part.endsWith(']'));
  const steps: string[] = [];
  for (let at = 0; at < parts.length; at++) {
    const start = at;
    if (at < lastClosing && parts[at]?.startsWith('[')) while (!parts[at]?.endsWith(']')) at++;
    steps.push(
      parts
        .slice(start, at + 1)
        .join('.')
        .trim(),
    );
  }
  return steps.filter((step) => step !== '');
}

export function locate(resource: ValueMap, steps: readonly Step[], { create, wildcards }: Lookup): Located[] {
  const follow = (value: Value | undefined, found: Located): Located[] => {
    const { path, scaffold } = found;
    const step = steps[path.length];
    if (value === undefined && !create) return [];
    if (step === undefined) return [found];
    if (step === '-' && !wildcards && Array.isArray(value) && value.length > 0) {
      return follow(value.at(-1), { path: [...path, value.length - 1], scaffold });
    }
    const missing = value === undefined || value === null;
    const takesList = typeof step !== 'string' || /^\d+$/.test(step) || (wildcards && step === '*');
    if (typeof step === 'string' && (isMap(value) || (missing && !takesList))) {
      return follow(getField(value, step), { path: [...path, step], scaffold });
    }
    if (!takesList || !(missing || Array.isArray(value))) return [];

    const list = value ?? [];
    if (step === '*') return list.flatMap((item, index) => follow(item, { path: [...path, index], scaffold }));
    const index = typeof step === 'string' ? Number(step) : list.findIndex((item) => isNamed(item, step));
    if (index >= 0 && index < list.length) return follow(list[index], { path: [...path, index], scaffold });
    if (!create || index > list.length) return [];
    const item = typeof step === 'string' ? null : step.key === '' ? step.value : { [step.key]: step.value };
    const itemPath = [...path, list.length];
    const added: Located['scaffold'] = [missing ? [path, [item]] : [itemPath, item]];
    return follow(item, { path: itemPath, scaffold: [...scaffold, ...added] });
  };
  return steps.length > MAX_DEPTH ? [] : follow(resource, { path: [], scaffold: [] });
}

function isNamed(item: Value, { key, value }: Exclude<Step, string>): boolean {
  const name = key === '' ? item : getField(item, key);
  return isScalar(name) && String(name) === value;
}
