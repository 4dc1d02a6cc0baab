import type { GitOptions } from '@veranda/store';
import { z } from 'zod';

export const kustomizeSettingsSchema = z
  .strictObject({
    /** Names such as `git.example.com` or `*.example.com`. Without the list, any host may be asked. */
    allowedHosts: z
      .array(z.string().regex(/^((\*\.)?\w[\w.-]*|\[[0-9a-f:.]+\])$/i, 'Give a host name, without scheme or port'))
      .optional(),
    /** Whether an address may name a repository on this machine. */
    localPaths: z.boolean().default(true),
    /** How long a host may stay silent. */
    timeoutSeconds: z.number().positive().max(86_400).default(60),
    /** How long a branch, a tag or a file is taken to be unchanged. */
    refreshSeconds: z.number().min(0).default(30),
    buildSeconds: z.number().positive().max(86_400).default(120),
    maxFileMegabytes: z.number().positive().default(16),
  })
  .prefault({});

export type KustomizeSettings = z.output<typeof kustomizeSettingsSchema>;

/** On a shared server, a package must not reach what only the server can: its disk, and the hosts around it. */
export function forTeam(settings: KustomizeSettings): KustomizeSettings {
  return { ...settings, localPaths: false, allowedHosts: settings.allowedHosts ?? [] };
}

/** What git must be told for the settings to hold. It cannot check where a redirect leads, so it then follows none. */
export function gitOptionsFor({ allowedHosts, timeoutSeconds }: KustomizeSettings): GitOptions {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const env = allowedHosts && {
    GIT_CONFIG_COUNT: String(count + 1),
    [`GIT_CONFIG_KEY_${count}`]: 'http.followRedirects',
    [`GIT_CONFIG_VALUE_${count}`]: 'false',
  };
  return { timeoutMs: timeoutSeconds * 1000, env };
}
