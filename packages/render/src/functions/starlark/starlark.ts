import { configSchema, requireConfig, text } from '../../toolkit/config';
import { type BuiltInFunction, FunctionError } from '../../toolkit/contract';
import { readSetting } from '../../toolkit/settings';

const source = text('The script, which reads and changes ctx.resource_list["items"].');

export const starlark: BuiltInFunction = {
  name: 'starlark',
  description: 'Runs a Starlark script over the resources.',
  configSchema: configSchema({
    data: { type: 'object', properties: { source }, additionalProperties: true },
    source,
    params: { type: 'object', description: 'Values for the script to read.' },
  }),
  async run(call): Promise<void> {
    const config = requireConfig(call, 'StarlarkRun', 'ConfigMap');
    const script = readSetting(config, 'source');
    if (script.value.trim() === '') throw new FunctionError('`source` is empty. Write the script there.', script.at);
    // Most packages have no script, and need not wait for the interpreter to load.
    const { runOnItems } = await import('./run-on-items');
    runOnItems(call, script);
  },
};
