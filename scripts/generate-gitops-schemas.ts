// Writes the field names and types of Flux's and Argo CD's kinds, for the editor. Give it a folder of their CRDs.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  DEFINITIONS,
  fingerprint,
  isMap,
  listAt,
  mapAt,
  parseYaml,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';

const KEPT_KEYWORDS = [
  'type',
  'required',
  'enum',
  'x-kubernetes-int-or-string',
  'x-kubernetes-preserve-unknown-fields',
];

const definitions = new Map<string, { name: string; schema: ValueMap }>();

/** An ApplicationSet repeats the whole Application dozens of times, so each distinct map is written once. */
function compact(source: Value | undefined, key: string): Value {
  if (!isMap(source)) return source ?? {};
  const schema = Object.fromEntries(Object.entries(source).filter(([keyword]) => KEPT_KEYWORDS.includes(keyword)));
  for (const keyword of ['items', 'additionalProperties'])
    if (source[keyword]) schema[keyword] = compact(source[keyword], key);
  if (!isMap(source.properties)) return schema;
  schema.properties = Object.fromEntries(
    Object.entries(source.properties).map(([name, child]) => [name, compact(child, name)]),
  );
  const known = definitions.get(fingerprint(schema)) ?? { name: `${definitions.size}.${key}`, schema };
  definitions.set(fingerprint(schema), known);
  return { $ref: DEFINITIONS + known.name };
}

const [folder = '.'] = process.argv.slice(2);
const kinds = readdirSync(folder)
  .sort()
  .flatMap((name) => parseYaml(readFileSync(join(folder, name), 'utf8')).parts)
  .flatMap(({ document: { value } }) =>
    listAt(value, 'spec', 'versions').map((version) => ({
      apiVersion: `${stringAt(value, 'spec', 'group')}/${stringAt(version, 'name')}`,
      kind: stringAt(value, 'spec', 'names', 'kind'),
      spec: compact(mapAt(version, 'schema', 'openAPIV3Schema', 'properties', 'spec'), 'spec'),
    })),
  );
const lines = (rows: readonly string[]): string => `\n${rows.join(',\n')}\n`;
const named = [...definitions.values()].map(({ name, schema }) => `${JSON.stringify(name)}:${JSON.stringify(schema)}`);
const credit = JSON.stringify('From the CustomResourceDefinitions of Flux and Argo CD, under the Apache License 2.0.');
const text = `{"credit":${credit},"kinds":[${lines(kinds.map((kind) => JSON.stringify(kind)))}],"definitions":{${lines(named)}}}\n`;
writeFileSync(new URL('../apps/server/src/schemas/gitops.generated.json', import.meta.url), text);
