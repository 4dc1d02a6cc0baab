import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import { schema as githubSchema } from '@octokit/graphql-schema';
import type { Exchange, HostDouble } from '@veranda/testing';
import { Ajv, type ValidateFunction } from 'ajv';
import { buildSchema, type GraphQLSchema, graphqlSync } from 'graphql';
import { expect, onTestFinished } from 'vitest';

type Schema = Record<string, unknown>;

interface Parameter extends Schema {
  name: string;
  in: string;
  required?: boolean;
  schema?: Schema;
}

interface Operation {
  parameters?: Parameter[];
  requestBody?: { content: Record<string, { schema: Schema }> };
  responses: Record<string, { schema?: Schema; content?: Record<string, { schema: Schema }> } | undefined>;
}

/** Where GitLab's description differs from its docs, which the double follows. */
const GITLAB_GAPS = [
  // Its generator calls a field a string if the source gives it no type.
  /\/(?:access_level|merge_trains_enabled|can_merge|(?:source|target)_project_id) must be string$/,
  /\/(?:draft|has_conflicts|blocking_discussions_resolved) must be string$/,
  // It describes the answer of the free edition.
  /approvals: answer\/approvals_left is unknown$/,
];

/** GitLab publishes its description in no package, so it is checked only where someone names a copy. */
export const DESCRIPTION_FILES: Record<string, string | undefined> = {
  github: createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json'),
  gitlab: process.env.VERANDA_GITLAB_OPENAPI,
};

/** A host's published API description. */
export class Description {
  readonly #document: { paths: Record<string, Record<string, Operation> | undefined> };
  readonly #ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, allErrors: true });
  readonly #validators = new Map<string, ValidateFunction>();
  #graphql: GraphQLSchema | undefined;

  constructor(private readonly kind: string) {
    const text = readFileSync(DESCRIPTION_FILES[kind] ?? '', 'utf8');
    this.#document = JSON.parse(text, (key, value) => (key === 'properties' ? value : this.#asJsonSchema(value)));
    this.#ajv.addSchema(this.#document, 'host');
  }

  covers(route: string): boolean {
    return this.#operation(route) !== undefined || route === 'POST /graphql';
  }

  /** Where a request or a successful answer departs from the description. Refusals are barely described. */
  faultsOf({ route, url, body, status, answer }: Exchange): string[] {
    if (!route) return status === 401 ? [] : [`${url.pathname}: no such route`];
    if (status === 401) return [];
    if (route === 'POST /graphql') return this.#graphqlFaults(body, answer);
    const operation = this.#operation(route);
    if (!operation) return [];
    const faults = [
      ...this.#queryFaults(operation, url.searchParams),
      ...this.#check('body', this.#bodySchema(operation), body),
      ...(status < 300 ? this.#answerFaults(operation, status, answer) : []),
    ];
    return faults.map((fault) => `${route}: ${fault}`).filter((fault) => !GITLAB_GAPS.some((gap) => gap.test(fault)));
  }

  #operation(route: string): Operation | undefined {
    const [method = '', path = ''] = route.split(' ');
    return this.#document.paths[(this.kind === 'gitlab' ? '/api/v4' : '') + path]?.[method.toLowerCase()];
  }

  #asJsonSchema(value: unknown): unknown {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const { nullable, ...schema } = value as Schema;
    if (typeof schema.$ref === 'string') schema.$ref = `host${schema.$ref}`;
    // GitLab's description requires nothing, so only unknown names can show a mistake.
    if (this.kind === 'gitlab' && schema.properties) schema.additionalProperties = false;
    return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
  }

  #resolve<T extends object>(value: T): T {
    const { $ref } = value as { $ref?: string };
    const parts = $ref?.split('/').slice(1);
    return parts ? (parts.reduce<unknown>((at, part) => (at as Schema)[part], this.#document) as T) : value;
  }

  #bodySchema({ requestBody, parameters = [] }: Operation): Schema {
    const schema =
      requestBody?.content['application/json']?.schema ?? parameters.find((one) => one.in === 'body')?.schema;
    // A body that may be left out is described as nullable.
    const [, given = schema] = (schema?.anyOf ?? []) as Schema[];
    return { ...this.#resolve(given ?? {}), additionalProperties: false };
  }

  #queryFaults({ parameters = [] }: Operation, query: URLSearchParams): string[] {
    const known = parameters.map((one) => this.#resolve(one)).filter((one) => one.in === 'query');
    const given = [...query].map(([name, value]) => [name.replace('[]', ''), value] as const);
    return [
      ...given.flatMap(([name, value]) => {
        const parameter = known.find((one) => one.name === name);
        if (!parameter) return `query ${name} is unknown`;
        const values = (parameter.schema ?? parameter).enum as string[] | undefined;
        return values && !values.includes(value) ? `query ${name} cannot be ${value}` : [];
      }),
      ...known
        .filter((one) => one.required && !given.some(([name]) => name === one.name))
        .map(({ name }) => `query lacks ${name}`),
    ];
  }

  #answerFaults({ responses }: Operation, status: number, answer: unknown): string[] {
    // GitLab's description often names 200 for 201.
    const response = responses[status] ?? (this.kind === 'gitlab' ? responses[200] : undefined);
    if (!response) return [`status ${status} is unknown`];
    if (this.kind === 'github') {
      return this.#check('answer', this.#resolve(response).content?.['application/json']?.schema ?? {}, answer);
    }
    // Nor does it say what may be null, or always which answers are lists.
    const schema = response.schema ?? {};
    const items = [JSON.parse(JSON.stringify(answer), (_key, value) => value ?? undefined)].flat();
    return items.flatMap((item) => this.#check('answer', (schema.items as Schema | undefined) ?? schema, item));
  }

  #check(part: string, schema: Schema, value: unknown): string[] {
    const key = JSON.stringify(schema);
    const validate = this.#validators.get(key) ?? this.#ajv.compile(schema);
    this.#validators.set(key, validate);
    validate(value);
    return (validate.errors ?? []).map(({ instancePath, message, params }) =>
      params.additionalProperty
        ? `${part}${instancePath}/${params.additionalProperty} is unknown`
        : `${part}${instancePath} ${message}`,
    );
  }

  /** Runs the operation with the double's answer as its data. Only a valid pair gives that answer back. */
  #graphqlFaults({ query, variables }: Exchange['body'], answer: unknown): string[] {
    const { data } = answer as { data?: unknown };
    if (!data) return [];
    this.#graphql ??= buildSchema(githubSchema.idl, { assumeValid: true });
    const result = graphqlSync({
      schema: this.#graphql,
      source: String(query),
      variableValues: variables as Schema,
      rootValue: data,
      fieldResolver: (source, _arguments, _context, { path }) => source[path.key],
      typeResolver: (value) =>
        'isValid' in value ? 'SshSignature' : 'context' in value ? 'StatusContext' : 'CheckRun',
    });
    if (result.errors) return result.errors.map(({ message }) => `GraphQL: ${message}`);
    const isSame = isDeepStrictEqual(JSON.parse(JSON.stringify(result.data)), JSON.parse(JSON.stringify(data)));
    return isSame ? [] : ['GraphQL: the answer has other fields than the operation'];
  }
}

const descriptions = new Map<string, Description>();

/** Fails the running test if anything that passes between a client and this double departs from the description. */
export function holdToDescription(double: HostDouble): void {
  if (!DESCRIPTION_FILES[double.kind]) return;
  const description = descriptions.get(double.kind) ?? new Description(double.kind);
  descriptions.set(double.kind, description);
  const faults = new Set<string>();
  const stop = double.watch((exchange) => {
    for (const fault of description.faultsOf(exchange)) faults.add(fault);
  });
  onTestFinished(() => {
    stop();
    expect([...faults]).toEqual([]);
  });
}
