import { EVENTS } from '@veranda/workflow';
import { z } from 'zod';
import { secureUrl } from '../sign-in/settings';

const channel = z
  .strictObject({
    name: z.string().regex(/^[a-z\d][a-z\d-]{0,62}$/, 'Use up to 63 small letters, digits and "-"'),
    format: z.enum(['webhook', 'slack', 'teams']).default('webhook'),
    url: secureUrl.optional(),
    /** For an address that is itself a secret, as those of Slack and Teams are. */
    urlFile: z.string().min(1).optional(),
    secretFile: z.string().min(1).optional(),
    events: z
      .array(z.enum(EVENTS))
      .min(1)
      .default([...EVENTS]),
    /** Patterns, as in roles. */
    repositories: z.array(z.string().min(1)).min(1).optional(),
    labels: z.record(z.string(), z.union([z.string(), z.array(z.string()).min(1)])).default({}),
  })
  .refine(({ url, urlFile }) => !url !== !urlFile, 'Give either `url` or `urlFile`')
  .refine(({ format, secretFile }) => (format === 'webhook') === (secretFile !== undefined), {
    path: ['secretFile'],
    error: 'The format `webhook` needs one to sign with, and the other formats take none',
  });

export const notificationsSchema = z
  .array(channel)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Give each a name of its own')
  .default([]);

export type ChannelSettings = z.output<typeof channel>;
