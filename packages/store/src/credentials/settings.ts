import { z } from 'zod';
import { isScope, isSsh } from './scope';

const text = z.string().min(1);
const FOR_SSH = ['sshKeyFile', 'knownHostsFile', 'server'] as const;
const FOR_HTTP = ['charts'] as const;

const githubAppSchema = z.strictObject({
  /** The app's number, or its client id. */
  appId: z.union([z.int().positive(), text]),
  /** By default, the installation for the repository's owner. */
  installationId: z.int().positive().optional(),
  privateKeyFile: text,
});

const serverSchema = z
  .string()
  .refine(
    (url) => /^https?:\/\/[^@?#]+$/.test(url) && URL.canParse(url),
    'Give a web address, such as https://git.example.com',
  )
  .transform((url) => url.replace(/\/+$/, ''));

/** Says where a secret is kept and where it may be sent. It holds none itself. */
const credentialSchema = z
  .strictObject({
    name: z.string().regex(/^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/, 'Use lower-case letters, digits, dots and hyphens'),
    url: z.string().refine(isScope, {
      error: 'Give an HTTPS or SSH address, such as https://git.example.com/platform or ssh://git@git.example.com',
      abort: true,
    }),
    /** Globs for the names of the repositories that may use it. */
    repositories: z.array(text).default(['*']),
    /** Whether the charts under its address are fetched with it too, for any author of those repositories. */
    charts: z.boolean().optional(),
    username: text.optional(),
    tokenFile: text.optional(),
    caFile: text.optional(),
    githubApp: githubAppSchema.optional(),
    /** Where the API of an SSH host is. By default, at the same name over HTTPS. */
    server: serverSchema.optional(),
    sshKeyFile: text.optional(),
    knownHostsFile: text.optional(),
    /** Without a cluster, it is read with the service account of Veranda's own pod. */
    secret: z.strictObject({ name: text, namespace: text.optional(), cluster: text.optional() }).optional(),
  })
  .superRefine((credential, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    const ssh = isSsh(credential.url);
    for (const key of ssh ? FOR_HTTP : FOR_SSH) {
      if (credential[key]) refuse(key, `This is of no use for an ${ssh ? 'SSH' : 'HTTP'} address. Remove it`);
    }
    const { secret, tokenFile, githubApp, caFile, sshKeyFile, knownHostsFile } = credential;
    if (githubApp && tokenFile) refuse('tokenFile', 'A GitHub App gets its own tokens. Remove this, or `githubApp`');
    if (secret || (ssh ? sshKeyFile && knownHostsFile : tokenFile || githubApp || caFile)) return;
    refuse(
      'url',
      ssh ? 'Add `sshKeyFile` and `knownHostsFile`, or `secret`' : 'Add `tokenFile`, `githubApp`, `caFile` or `secret`',
    );
  });

export type CredentialSettings = z.output<typeof credentialSchema>;

export const credentialsSchema = z
  .array(credentialSchema)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Give each credential its own name')
  .default([]);
