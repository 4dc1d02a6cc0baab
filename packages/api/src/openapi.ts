import { OpenAPIRegistry, OpenApiGeneratorV31, type ResponseConfig } from '@asteasolutions/zod-to-openapi';
import { z } from 'zod';
import { errorDocument } from './common';
import { needsBody, type Route } from './route';
import { topics } from './routes';
import { serverEvent } from './system';

export function openApiDocument(version: string): { openapi: string } {
  const registry = new OpenAPIRegistry();
  for (const [topic, routes] of Object.entries(topics)) {
    for (const [key, route] of Object.entries<Route>(routes)) {
      const [method = '', path = ''] = key.split(' ');
      const params = [...path.matchAll(/:(\w+)/g)].map(([, name]) => [name, z.string()]);
      registry.registerPath({
        method: method.toLowerCase() as 'get',
        path: path.replace(/:(\w+)/g, '{$1}'),
        operationId: operationIdOf(method, path),
        tags: [topic],
        summary: route.summary,
        request: {
          params: z.object(Object.fromEntries(params)),
          query: route.query,
          body: route.body && { required: needsBody(route), content: { 'application/json': { schema: route.body } } },
        },
        responses: {
          [statusOf(route)]: success(route),
          default: { description: 'An error', content: { 'application/problem+json': { schema: errorDocument } } },
        },
      });
    }
  }
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: '3.1.0',
    info: { title: 'Veranda', version, license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    servers: [{ url: '/api/v1' }],
  });
}

/** `GET /revisions/:id/upstream-versions` is `getRevisionUpstreamVersions`: a parameter makes its collection singular. */
function operationIdOf(method: string, path: string): string {
  const words = path.replace(/(ies|(?<=ch)es|s)(\/:\w+)+/g, (_match, ending) => (ending === 'ies' ? 'y' : ''));
  return method.toLowerCase() + words.replace(/\W+(\w)/g, (_match, first: string) => first.toUpperCase());
}

export function statusOf(route: Route): number {
  return route.status ?? (route.answer === 'nothing' ? 204 : 200);
}

function success({ answer }: Route): ResponseConfig {
  const description = 'Success';
  if (answer === 'nothing') return { description };
  if (answer === 'bytes') return { description, content: { 'application/octet-stream': {} } };
  if (answer === 'events') return { description, content: { 'text/event-stream': { schema: serverEvent } } };
  return { description, content: { 'application/json': { schema: answer } } };
}
