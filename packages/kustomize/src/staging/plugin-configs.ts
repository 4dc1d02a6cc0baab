import {
  cloneValue,
  identityOf,
  isMap,
  LOCAL_CONFIG,
  parseYaml,
  syntaxProblems,
  type Value,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import type { Stage, Unit } from './stage';

/** The configs in a text, as copies to rewrite. Only kustomize's own plugins may run. */
export function pluginConfigs(text: string): ValueMap[] {
  const yaml = parseYaml(text);
  const [problem] = syntaxProblems('', yaml);
  if (problem) throw refusal(`Line ${problem.line}: ${problem.message}`);
  return yaml.parts.flatMap(({ document: { value } }) => (value ? unpack(cloneValue(value)) : []));
}

function unpack(config: Value): ValueMap[] {
  const { kind } = identityOf(config);
  if (isMap(config) && kind.endsWith('List')) return Array.isArray(config.items) ? config.items.flatMap(unpack) : [];
  if (isMap(config) && config.apiVersion === 'builtin') return [config];
  const message = `${kind || 'This'} is not built into kustomize, and plugins are off. Run it in the Kptfile's pipeline.`;
  throw new VerandaError('invalid', 'plugins-off', message);
}

/** A folder may patch any path into the configs that it yields, so it is built first and its output is checked. */
export async function buildConfigs(stage: Stage, { folder }: Unit): Promise<string> {
  const wrapper = {
    resources: [`../${folder}`],
    // A build would otherwise sort them, and drop those marked as local.
    sortOptions: { order: 'fifo' },
    commonAnnotations: { [LOCAL_CONFIG]: 'false' },
  };
  const { ok, text } = await stage.run('configs', stage.kustomizations().set('configs', wrapper));
  if (!ok) throw refusal(text);
  return text;
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-plugin', message);
}
