import { type Schema, stringAt } from '@veranda/krm';
import { type FunctionCall, type FunctionConfig, FunctionError } from './contract';

export function text(description: string): Schema {
  return { type: 'string', description };
}

export function stringMap(description: string): Schema {
  return { type: 'object', description, additionalProperties: { type: 'string' } };
}

/** The schema of a config resource with these top-level fields, such as a ConfigMap's `data`. Others are let through. */
export function configSchema(properties: Readonly<Record<string, Schema>> = {}): Schema {
  return { type: 'object', properties, 'x-kubernetes-preserve-unknown-fields': true };
}

/** The config, which must be a ConfigMap or one of the `fn.kpt.dev` kinds, whichever of them are listed. */
export function requireConfig({ config }: FunctionCall, ...kinds: string[]): FunctionConfig {
  const accepted = kinds.map((kind) => `a \`${kind}\``).join(' or ');
  if (!config) {
    const inline = kinds.includes('ConfigMap') ? 'a `configMap`, or ' : '';
    throw new FunctionError(`The step has no config. Give it ${inline}a \`configPath\` that names ${accepted}.`);
  }
  if (!kinds.includes(config.kind)) {
    throw new FunctionError(`The config must be ${accepted}, not a \`${config.kind}\`.`, config.at('kind'));
  }
  const apiVersion = config.kind === 'ConfigMap' ? 'v1' : 'fn.kpt.dev/v1alpha1';
  if (stringAt(config.value, 'apiVersion') !== apiVersion) {
    throw new FunctionError(
      `A \`${config.kind}\` config needs \`apiVersion: ${apiVersion}\`.`,
      config.at('apiVersion'),
    );
  }
  return config;
}
