import { z } from 'zod';
import { kindName, version } from './common';
import { overwritten } from './overwritten';
import { archive, revision } from './revisions';
import type { RouteTable } from './route';

const openApi = z.record(z.string(), z.unknown());

const paths = z.array(z.string());

const kindSchema = z
  .object({
    schema: openApi.describe('In OpenAPI, as in a CustomResourceDefinition.'),
    definitions: openApi.describe('The schemas that `#/definitions/Name` refers to.'),
  })
  .meta({ id: 'KindSchema' });

const catalogFunction = z
  .object({
    name: z.string(),
    description: z.string(),
    image: z.string().describe('What to write in a pipeline.'),
    stage: z.enum(['mutators', 'validators']).describe('The list of the pipeline that it belongs in.'),
    settings: openApi.nullable().describe("The schema of a step's `configMap`, or of the `data` of a ConfigMap."),
    configKind: kindName.nullable().describe('Its own kind of config, for a file that `configPath` names.'),
  })
  .meta({ id: 'CatalogFunction' });

export const authoringRoutes = {
  'GET /kinds': {
    summary: 'The kinds that the server has a schema for',
    answer: z.object({ items: z.array(kindName) }),
  },
  'GET /schema': { summary: 'The schema of a kind, with its descriptions', query: kindName, answer: kindSchema },
  'GET /functions': {
    summary: 'The functions that run in process',
    answer: z.object({ items: z.array(catalogFunction) }),
  },
  'GET /revisions/:id/archive': { summary: 'Download a revision as .tar.gz', answer: 'bytes' },
  'POST /revisions/:id/archive': {
    summary: "Replace a draft's files with those of a .tar.gz, .tar or .zip, and render",
    body: z.strictObject({ version, archive }),
    answer: revision.extend({ overwritten }),
  },
  'POST /revisions/:id/archive/preview': {
    summary: 'The files that uploading this archive would add, change and delete. It saves nothing',
    body: z.strictObject({ version, archive }),
    answer: z.object({ added: paths, changed: paths, deleted: paths, overwritten }),
  },
} satisfies RouteTable;

export type KindSchema = z.infer<typeof kindSchema>;
export type CatalogFunction = z.infer<typeof catalogFunction>;
