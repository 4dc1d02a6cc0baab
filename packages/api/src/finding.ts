import { z } from 'zod';
import { pageOf, pageQuery } from './common';
import { revisionLink } from './revisions';
import type { RouteTable } from './route';

const searchField = z.enum(['name', 'kind', 'image', 'function', 'text']);

const searchResult = z
  .object({
    revision: revisionLink,
    target: z.string().optional().describe("Set if the hits are in this target's built output, and not in files."),
    deployment: z.boolean(),
    hits: z
      .array(
        z.object({
          by: searchField,
          value: z.string(),
          file: z.string(),
          line: z.int(),
          resource: z.string().nullable(),
        }),
      )
      .describe('The first 20.'),
    total: z.int(),
  })
  .meta({ id: 'SearchResult' });

const lineageNode = z
  .object({
    key: z.string(),
    parent: z.string().nullable().describe('The key of its upstream.'),
    label: z.string(),
    revision: revisionLink.nullable().describe('Null for an upstream that is not registered.'),
    holds: z.string().nullable().describe('The ref of its upstream that it holds.'),
    outOfDate: z.boolean(),
    offBranch: z.boolean().describe('Whether only its tags are left.'),
  })
  .meta({ id: 'LineageNode' });

export const findingRoutes = {
  'GET /search': {
    summary: 'Search inside every package as it stands on its branch',
    query: z.object({
      ...pageQuery,
      q: z.string().trim().min(2).max(200),
      by: searchField.optional().describe('By default, all but text.'),
      match: z.enum(['part', 'whole']).default('part').describe('With `whole`, web:1.1 does not find web:1.10.'),
      repository: z.string().optional(),
      only: z.literal('deployments').optional().describe('Search only the deployment repositories.'),
    }),
    answer: pageOf(searchResult).extend({
      values: z
        .array(z.object({ by: searchField, value: z.string(), packages: z.int() }))
        .describe('The 12 values that most packages have among the hits; none for text.'),
      unread: z.array(z.string()).describe('What could not be searched, and why.'),
    }),
  },
  'GET /revisions/:id/lineage': {
    summary: 'Its upstreams from the furthest, itself, and every package derived from it; parents come first',
    answer: z.object({ items: z.array(lineageNode) }),
  },
} satisfies RouteTable;

export type SearchField = z.infer<typeof searchField>;
export type SearchResult = z.infer<typeof searchResult>;
export type LineageNode = z.infer<typeof lineageNode>;
