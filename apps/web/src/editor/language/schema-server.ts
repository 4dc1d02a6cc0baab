import type { CatalogFunction, KindName } from '@veranda/api';
import { readSchema, referenceResolver, type Schema, type ValueMap } from '@veranda/krm';
import { call } from '../../api/client';
import { queryClient } from '../../api/query-client';

/** What the server knows of kinds, functions and charts. */
export interface SchemaServer {
  kinds(): Promise<readonly KindName[]>;
  schema(name: KindName): Promise<Schema>;
  functions(): Promise<readonly CatalogFunction[]>;
  /** Undefined unless the file gives values to a chart. */
  values(revisionId: string, path: string): Promise<Schema | undefined>;
}

// A worker hears no events, and a cluster may gain a CRD at any time.
const FRESH_MILLISECONDS = 5 * 60_000;

// A save may move a file to another chart version.
const VALUES_FRESH_MILLISECONDS = 10_000;

function cached<Answer>(
  queryKey: readonly unknown[],
  queryFn: () => Promise<Answer>,
  staleTime = FRESH_MILLISECONDS,
): Promise<Answer> {
  // Structural sharing would never finish comparing a schema that contains itself.
  return queryClient.fetchQuery({ queryKey, queryFn, staleTime, structuralSharing: false });
}

function schemaIn({ schema, definitions }: { schema: unknown; definitions: unknown }): Schema {
  return readSchema(schema as ValueMap, referenceResolver(definitions as ValueMap));
}

export const schemaServer: SchemaServer = {
  kinds: async () => (await cached(['GET /kinds', {}], () => call('GET /kinds', {}))).items,
  functions: async () => (await cached(['GET /functions', {}], () => call('GET /functions', {}))).items,
  schema: (query) => cached(['GET /schema', { query }], async () => schemaIn(await call('GET /schema', { query }))),
  values: async (id, path) => {
    const request = { params: { id }, query: { path } };
    const read = async (): Promise<Schema | null> => {
      const answer = await call('GET /revisions/:id/values-schema', request);
      return answer.schema ? schemaIn(answer) : null;
    };
    return (await cached(['GET /revisions/:id/values-schema', request], read, VALUES_FRESH_MILLISECONDS)) ?? undefined;
  },
};
