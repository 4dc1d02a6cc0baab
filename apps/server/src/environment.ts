import { formatProblem, parseYaml, syntaxProblems, VerandaError } from '@veranda/krm';
import { z } from 'zod';

/** A setting that an environment variable gives. */
export interface Override {
  readonly variable: string;
  readonly path: readonly string[];
  readonly value: unknown;
}

interface Setting {
  readonly path: readonly string[];
  readonly isText: boolean;
}

/** Every setting of the schema has a variable: `polling.activeSeconds` is VERANDA_POLLING_ACTIVE_SECONDS. */
export function readOverrides(schema: z.ZodType, environment: NodeJS.ProcessEnv): Override[] {
  return settingsOf(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }), []).flatMap(({ path, isText }) => {
    const variable = ['veranda', ...path].join('_').replace(/[A-Z]/g, '_$&').toUpperCase();
    const text = environment[variable];
    // Kubernetes sets VERANDA_PORT=tcp://… in every pod beside a Service named veranda.
    if (!text || (variable === 'VERANDA_PORT' && text.startsWith('tcp://'))) return [];
    // A Secret made from a file ends in that file's line break.
    return { variable, path, value: isText ? text.replace(/\r?\n$/, '') : readYaml(variable, text) };
  });
}

export function withOverrides(written: unknown, overrides: readonly Override[]): unknown {
  return overrides.reduce((settings, { path, value }) => withValue(settings, path, value), written);
}

function settingsOf(schema: z.core.JSONSchema.JSONSchema, path: readonly string[]): Setting[] {
  if (!schema.properties) return [{ path, isText: schema.type === 'string' }];
  return Object.entries(schema.properties).flatMap(([key, inner]) =>
    settingsOf(typeof inner === 'object' ? inner : {}, [...path, key]),
  );
}

function withValue(section: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  const fields = z.record(z.string(), z.unknown()).safeParse(section ?? {}).data;
  // What is no map stays, for validation to report.
  return fields ? { ...fields, [key]: withValue(fields[key], rest, value) } : section;
}

function readYaml(variable: string, text: string): unknown {
  const yaml = parseYaml(text);
  const problems = syntaxProblems(variable, yaml);
  if (problems.length > 0) throw new VerandaError('invalid', 'bad-config', problems.map(formatProblem).join('\n'));
  return yaml.parts.find(({ document }) => document.root)?.document.value;
}
