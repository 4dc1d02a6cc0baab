import {
  asWritten,
  entryAt,
  identityKey,
  identityOf,
  listAt,
  mapAt,
  stringAt,
  TemplateError,
  type ValueMap,
} from '@veranda/krm';
import { configSchema, requireConfig, text } from '../../toolkit/config';
import { type BuiltInFunction, type FunctionConfig, FunctionError } from '../../toolkit/contract';
import { regenerate } from '../../toolkit/generated';
import { readPairs } from '../../toolkit/settings';
import { fillTemplate } from './fill-template';

export const generateConfigMap: BuiltInFunction = {
  name: 'gen-configmap',
  repository: 'docker.io/nephio/gen-configmap-fn',
  description: 'Generates a ConfigMap from literal values and Go templates.',
  configSchema: configSchema({
    configMapMetadata: {
      type: 'object',
      description: "The ConfigMap's metadata. Its name is by default the config's.",
    },
    params: { type: 'object', description: 'The values that templates use, as {{.key}}.' },
    data: {
      type: 'array',
      description: 'The entries of the ConfigMap.',
      items: {
        type: 'object',
        required: ['key'],
        properties: {
          type: { ...text('How to read the value; literal if left out.'), enum: ['literal', 'gotmpl'] },
          key: { description: 'The key in the ConfigMap.' },
          value: { description: 'The text or the template.' },
        },
      },
    },
  }),
  run(call): void {
    const config = requireConfig(call, 'GenConfigMap');
    const metadata = metadataOf(config);
    const data = dataOf(config);
    const configMap = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata,
      ...(data.size > 0 && { data: Object.fromEntries(data) }),
    };
    const path = `_gen_configmap_${metadata.name}.yaml`;
    const key = identityKey(identityOf(configMap));
    // The file finds it too, since a later step may have renamed it or changed its namespace.
    const own = call.items.filter((item) => item.package === call.package && item.before.kind === 'ConfigMap');
    const item =
      own.find((candidate) => candidate.path === path) ??
      own.find(({ before }) => identityKey(identityOf(before)) === key) ??
      call.add(configMap, { path });
    regenerate(item, configMap, { name: 'config', value: config.at().resource, at: config.at() });
  },
};

/** As written, so that a label `1.10` stays that text. */
function metadataOf(config: FunctionConfig): ValueMap {
  const node = entryAt(config.document, ['configMapMetadata'])?.node;
  const given = mapAt(config.value, 'configMapMetadata') ?? {};
  const written = mapAt(node && asWritten(node)) ?? given;
  const { name, ...rest } = {
    ...written,
    ...(given.ownerReferences && { ownerReferences: given.ownerReferences }),
  } as ValueMap;
  return { name: name || identityOf(config.value).name, ...rest };
}

function dataOf(config: FunctionConfig): Map<string, string> {
  const params = new Map(readPairs(config, 'params').map(([key, { value }]) => [key, value]));
  const data = new Map<string, string>();
  for (const [index, entry] of listAt(config.value, 'data').entries()) {
    const [key, value] = [config.source('data', index, 'key'), config.source('data', index, 'value')];
    if (key.value === '') throw new FunctionError('This entry has no `key`. Give it one.', key.at);
    if (data.has(key.value)) throw new FunctionError(`Two entries have the key \`${key.value}\`. Keep one.`, key.at);
    try {
      data.set(key.value, stringAt(entry, 'type') === 'gotmpl' ? fillTemplate(value.value, params) : value.value);
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      const at = { ...config.at('data', index, 'value'), line: error.line };
      throw new FunctionError(`Line ${error.line} of the template for \`${key.value}\`: ${error.message}.`, at);
    }
  }
  return data;
}
