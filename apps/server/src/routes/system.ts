import { openApiDocument } from '@veranda/api';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { streamEvents } from '../http/stream-events';
import { VERSION } from '../version';

export function systemHandlers(backend: HeldBackend): HandlersFor<'System'> {
  return {
    'GET /openapi.json': () => openApiDocument(VERSION),
    'GET /session': ({ actor, access }) => ({
      user: actor,
      signedIn: access.isSignedIn,
      knownAs: access.person.account?.user ?? actor.email,
      notices: [...access.notices],
      role: access.somewhere ?? null,
      roleEverywhere: access.everywhere ?? null,
      separateApprover: backend.separateApprover,
      version: VERSION,
      problems: access.everywhere ? backend.catalog.problems : [],
    }),
    'GET /events': ({ response, access }) => streamEvents(response, backend, access),
  };
}
