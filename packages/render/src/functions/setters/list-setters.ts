import { asWritten, entryAt, groupBy, isMap, isScalar, parseDocument, type YamlNode } from '@veranda/krm';
import { configSchema } from '../../toolkit/config';
import type { BuiltInFunction, Item, Source } from '../../toolkit/contract';
import { slotsOf } from './pattern';
import { isKptfile, setterConfigFinder } from './setter-configs';
import { type SetterField, setterFields } from './setter-fields';

export const listSetters: BuiltInFunction = {
  name: 'list-setters',
  description: 'Reports each setter with its value, its type and the number of fields that it marks.',
  configSchema: configSchema(),
  run(call): void {
    const given = configuredSetters(call.items);
    const uses = groupBy(
      setterFields(call, given).flatMap((field) => slotsOf(field.segments).map((name) => ({ name, field }))),
      ({ name }) => name,
    );
    const names = [...new Set([...given.keys(), ...uses.keys()])].sort();
    if (names.length === 0) call.report({ severity: 'warning', message: 'No setters found.' });
    for (const name of names) {
      const fields = uses.get(name)?.map(({ field }) => field) ?? [];
      const setter = given.get(name);
      const whole = fields.find(({ segments }) => segments.length === 1)?.node;
      const configured = setter && parseDocument(setter.value).root?.node;
      const list = [configured, whole].find((node) => node?.kind === 'list');
      const value = list ? listText(list) : (setter?.value ?? valueInFields(name, fields));
      const message = `Name: ${name}, Value: ${value}, Type: ${typeOf(list ?? whole)}, Count: ${fields.length}`;
      call.report({ severity: 'info', message, at: setter?.at ?? fields[0]?.item.at(...fields[0].path) });
    }
  },
};

/** A package's steps run after those of its subpackages, so its values count. */
function configuredSetters(items: readonly Item[]): Map<string, Source> {
  const kptfiles = items.filter(isKptfile).sort((a, b) => b.package.length - a.package.length);
  const setters = new Map<string, Source>();
  for (const { holder, path } of kptfiles.flatMap(setterConfigFinder(items))) {
    const node = holder && entryAt(holder.document, path)?.node;
    const data = node && asWritten(node);
    for (const [name, value] of Object.entries(isMap(data) ? data : {})) {
      if (isScalar(value)) setters.set(name, { name, value: String(value ?? ''), at: holder?.at(...path, name) });
    }
  }
  return setters;
}

/** From the first field that, with what the other fields say, leaves no doubt about it. */
function valueInFields(name: string, fields: readonly SetterField[]): string {
  for (const { node, segments, old, pins } of fields) {
    if (node.kind !== 'scalar') continue;
    if (segments.length === 1) return node.source;
    const constraints = pins.reduce((known, more) => old().narrow(known, more()), old().agreements[0] ?? new Map());
    const [only, other] = old().textsOf(name, constraints);
    if (only !== undefined && other === undefined) return only;
  }
  return '(unknown)';
}

function listText(list: YamlNode): string {
  const items = [asWritten(list)].flat().map((item) => (isScalar(item) ? String(item) : JSON.stringify(item)));
  return `[${items.sort().join(', ')}]`;
}

function typeOf(node: YamlNode | undefined): string {
  const value = node?.value;
  if (Array.isArray(value)) return 'array';
  if (typeof value === 'bigint' || Number.isInteger(value)) return 'int';
  if (typeof value === 'number') return 'float';
  return typeof value === 'boolean' ? 'bool' : 'str';
}
