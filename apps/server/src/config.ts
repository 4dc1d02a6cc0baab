import { readFileSync } from 'node:fs';
import {
  fileFromBytes,
  formatPath,
  formatProblem,
  messageOf,
  type PlacedPart,
  parseYaml,
  positionOf,
  syntaxProblems,
  textOf,
  VerandaError,
} from '@veranda/krm';
import { kustomizeSettingsSchema } from '@veranda/kustomize';
import { credentialsSchema, signingKeySchema } from '@veranda/store';
import { PUBLISH_MODES } from '@veranda/workflow';
import { connectionsSchema } from '@veranda/workflow/connection';
import { z } from 'zod';
import { grantsSchema } from './access/roles';
import { readOverrides, withOverrides } from './environment';
import { limitSettingsSchema } from './limits';
import { notificationsSchema } from './notifications/settings';
import { runnerSettingsSchema } from './rendering/runner-settings';
import { secureUrl, signInSettingsSchema } from './sign-in/settings';

const configSchema = z
  .strictObject({
    port: z.int().min(0).max(65_535).default(7070),
    host: z.string().default('127.0.0.1'),
    /** Moves `/metrics`, which needs no sign-in, to a port that no proxy leads to. */
    metricsPort: z.int().min(1).max(65_535).optional(),
    /** Whether others use this server too. It is always so with sign-in, or beyond loopback. */
    team: z.boolean().default(false),
    dataDir: z.string().optional(),
    demo: z.boolean().default(true),
    /** Without it, the control repository is one in the data folder. */
    control: z
      .strictObject({
        url: z.string(),
        branch: z.string().default('main'),
        credential: z.string().optional(),
        publish: z.enum(PUBLISH_MODES).optional(),
      })
      .optional(),
    credentials: credentialsSchema,
    signing: signingKeySchema.optional(),
    /** Without `signing`, and unless others use this server too: whether to sign if the user's git does. */
    signWithOwnKey: z.boolean().default(true),
    webhook: z.strictObject({ secretFile: z.string().min(1) }).optional(),
    notifications: notificationsSchema,
    polling: z
      .strictObject({ activeSeconds: z.number().min(0.1).default(15), idleSeconds: z.number().min(0.1).default(600) })
      .prefault({}),
    limits: limitSettingsSchema,
    /** How long requests in flight may take to finish once the server is told to stop. */
    shutdownSeconds: z.number().min(0).default(20),
    functions: runnerSettingsSchema,
    kustomize: kustomizeSettingsSchema,
    /** Where contexts are looked for; by default, where kubectl looks. */
    kubeconfig: z.string().optional(),
    clusters: connectionsSchema.default([]),
    /** The address at which browsers reach Veranda, through whatever proxy ends TLS. */
    publicUrl: secureUrl
      .transform((url) => new URL(url))
      .refine(({ href, origin }) => href === `${origin}/`, 'Veranda needs a host name of its own. Leave out the path')
      .optional(),
    signIn: signInSettingsSchema.optional(),
    roles: grantsSchema,
    separateApprover: z.boolean().default(false),
  })
  .refine(({ signIn, publicUrl }) => !signIn || publicUrl, {
    path: ['signIn'],
    error: 'Also set `publicUrl`, to which the identity provider sends people back',
  })
  .refine(({ signIn, roles }) => signIn || roles.length === 0, {
    path: ['roles'],
    error: 'Roles would protect nothing without `signIn`. Configure that too',
  });

export type Config = z.output<typeof configSchema>;

/** The environment wins over the file. */
export function readConfig(file: string | undefined, environment: NodeJS.ProcessEnv = process.env): Config {
  const part = file === undefined ? undefined : onlyDocument(file);
  const overrides = readOverrides(configSchema, environment);
  const parsed = configSchema.safeParse(withOverrides(part?.document.value ?? {}, overrides), { error: explainType });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => {
    const isUnknown = issue.code === 'unrecognized_keys';
    const path = [...issue.path, ...(isUnknown ? issue.keys.slice(0, 1) : [])].filter(
      (step) => typeof step !== 'symbol',
    );
    const message = isUnknown ? 'This is not a setting. See docs/configuration.md' : issue.message;
    const override = overrides.find((it) => it.path.every((step, at) => step === path[at]));
    const place = override?.variable ?? (part ? `${file}:${positionOf(part, path).line}` : 'The environment');
    return `${place}: ${formatPath(path) || 'The file'}: ${message}.`;
  });
  throw refusal(faults.join('\n'));
}

/** For the usual slips in YAML, which zod words in terms of JavaScript's types. */
function explainType({ code, input, expected }: z.core.$ZodRawIssue): string | undefined {
  if (code !== 'invalid_type') return undefined;
  if (input === undefined) return 'This is missing. Add it';
  if (input === null) return 'This has no value. Give it one, or remove the key';
  if (expected === 'string' && typeof input !== 'object') return 'This must be text. Put it in quotes';
  if (expected === 'number') return 'This must be a number, without quotes or a unit';
  return expected === 'boolean' ? 'This must be true or false, without quotes' : undefined;
}

function onlyDocument(file: string): PlacedPart | undefined {
  const text = textOf(fileFromBytes(read(file)));
  if (text === undefined) throw refusal(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const yaml = parseYaml(text);
  const problems = syntaxProblems(file, yaml);
  if (problems.length > 0) throw refusal(problems.map(formatProblem).join('\n'));
  const [part, extra] = yaml.parts.filter(({ document }) => document.root);
  if (extra) throw refusal(`${file}:${extra.line}: The settings are one document. Remove the --- above this line.`);
  return part;
}

function read(file: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    throw refusal(`The config file cannot be read: ${messageOf(error)}`);
  }
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-config', message);
}
