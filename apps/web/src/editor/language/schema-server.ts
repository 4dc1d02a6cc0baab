import type { CatalogFunction, KindName } from '@veranda/api';
import { readSchema, referenceResolver, type Schema, type ValueMap } from '@veranda/krm';
import { call } from '../../api/client';
import { queryClient } from '../../api/query-client';

/** What the server knows of kinds and functions, whatever the package. */
export interface SchemaServer {
  kinds(): Promise<readonly KindName[]>;
  schema(name: KindName): Promise<Schema>;
  functions(): Promise<readonly CatalogFunction[]>;
}

// A worker hears no events, and a cluster may gain a CRD at any time.
const FRESH_MILLISECONDS = 5 * 60_000;

function cached<Answer>(queryKey: readonly unknown[], queryFn: () => Promise<Answer>): Promise<Answer> {
  // Structural sharing would never finish comparing a schema that contains itself.
  return queryClient.fetchQuery({ queryKey, queryFn, staleTime: FRESH_MILLISECONDS, structuralSharing: false });
}

export const schemaServer: SchemaServer = {
  kinds: async () => (await cached(['GET /kinds', {}], () => call('GET /kinds', {}))).items,
  functions: async () => (await cached(['GET /functions', {}], () => call('GET /functions', {}))).items,
  schema: (query) =>
    cached(['GET /schema', { query }], async () => {
      const { schema, definitions } = await call('GET /schema', { query });
      return readSchema(schema as ValueMap, referenceResolver(definitions as ValueMap));
    }),
};
