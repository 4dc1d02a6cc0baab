import { z } from 'zod';
import { DNS_LABEL, NAME_RULE } from '../records/repository-objects';

const label = z.string().regex(DNS_LABEL, NAME_RULE.replace(/\.$/, ''));

/** One cluster, and the namespace in it whose Porch objects and injection sources are shown. */
export const connectionSchema = z
  .strictObject({
    name: label,
    context: z.string().min(1).optional(),
    /** By default, the server's. */
    kubeconfig: z.string().optional(),
    inCluster: z.boolean().default(false),
    /** By default, the context's. */
    namespace: label.optional(),
    /** Goes before the names of its Porch repositories, which share one list with all others. */
    prefix: z
      .string()
      .regex(/^([a-z\d][a-z\d-]{0,30})?$/, 'Use up to 31 lower-case letters, digits and hyphens, such as `prod-`')
      .default(''),
    /** Whether its ValidatingAdmissionPolicies judge changes. */
    policies: z.boolean().default(true),
    timeoutSeconds: z.number().min(0.1).max(300).default(10),
  })
  .refine(({ context, inCluster }) => (context === undefined) === inCluster, 'Set either `context` or `inCluster`');

export type Connection = z.output<typeof connectionSchema>;

export const connectionsSchema = z
  .array(connectionSchema)
  .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'Give each cluster its own name');
