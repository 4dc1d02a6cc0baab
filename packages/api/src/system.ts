import { z } from 'zod';
import { actor, role } from './common';
import type { RouteTable } from './route';

/** The data of each server-sent event. */
export const serverEvent = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('repositories') }).describe('A repository came, went or changed state.'),
    z.object({ type: z.literal('revisions'), repository: z.string() }).describe('Its revisions changed.'),
    z.object({ type: z.literal('variants') }).describe('A variant, a set or an injection source changed.'),
    z.object({ type: z.literal('jobs') }).describe('A bulk job made progress.'),
    z.object({ type: z.literal('records') }).describe('A waiver or another record in the control repository changed.'),
  ])
  .meta({ id: 'ServerEvent' });

export const systemRoutes = {
  'GET /openapi.json': { summary: 'This document', answer: z.looseObject({ openapi: z.string() }) },
  'GET /session': {
    summary: 'Who the server takes you for',
    answer: z.object({
      user: actor,
      signedIn: z.boolean().describe('False on a server without sign-in.'),
      knownAs: z.string().describe('What the `users` of a role must name to mean you.'),
      notices: z.array(z.string()).describe('Why you may lack a role that was meant for you.'),
      role: role.nullable().describe('Your highest role in any repository.'),
      roleEverywhere: role.nullable().describe('The role that you have in all of them.'),
      separateApprover: z.boolean().describe('Whether nobody may approve their own change.'),
      version: z.string(),
      problems: z.array(z.string()).describe('What is wrong in the control repository.'),
    }),
  },
  'GET /events': { summary: 'Changes as they happen', answer: 'events' },
} satisfies RouteTable;

export type ServerEvent = z.infer<typeof serverEvent>;
