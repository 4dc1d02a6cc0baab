import { isMap, parseYaml, stringifyYaml, type Value } from '@veranda/krm';
import { builtin, fail, type Module, type Value as ScriptValue, struct, yamlModule } from '@veranda/starlark';
import { tagIsBefore } from '../../toolkit/tags';

/** The modules that know of Kubernetes or YAML. The interpreter has the others. */
export function modulesFor(tag: string): Record<string, Module> {
  const yaml = yamlModule({
    parse: parseFirstDocument,
    stringify: (data) => stringifyYaml(withSortedKeys(data as Value)),
  });
  return { 'encoding/yaml.star': yaml, ...(!tagIsBefore(tag, '0.4.0') && { 'krmfn.star': krmfnModule() }) };
}

function parseFirstDocument(text: string): Value {
  const { parts } = parseYaml(text);
  const document = parts.find(({ document: { root, fault } }) => root ?? fault)?.document;
  if (document?.fault) throw new Error(document.fault.message);
  return document?.value ?? null;
}

/** The text becomes data in a resource, so it is ordered as kpt orders it. */
function withSortedKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, child]) => [key, withSortedKeys(child)]));
}

function krmfnModule(): Module {
  const matcher = (name: string, ...fields: (readonly string[])[]): [string, ScriptValue] => [
    name,
    builtin(name, `resource, ${fields.map((field) => field.at(-1)).join(', ')}, /`, (resource, ...wanted) => {
      if (!isDict(resource)) fail('the first argument must be a resource');
      if (wanted.some((text) => typeof text !== 'string')) fail('the values to match must be strings');
      return fields.every((field, index) => field.reduce(entryOf, resource) === wanted[index]);
    }),
  ];
  const members = [
    matcher('match_gvk', ['apiVersion'], ['kind']),
    matcher('match_name', ['metadata', 'name']),
    matcher('match_namespace', ['metadata', 'namespace']),
  ];
  return { krmfn: struct(Object.fromEntries(members)) };
}

/** Read in place: copying the resource for every match would use up the script's memory. */
function entryOf(dict: ScriptValue, key: string): ScriptValue {
  return (isDict(dict) ? dict.get(key) : undefined) ?? '';
}

function isDict(value: ScriptValue | undefined): value is ScriptValue & { get(key: string): ScriptValue | undefined } {
  return typeof value === 'object' && value !== null && 'get' in value;
}
