import { VerandaError } from '@veranda/krm';
import { readSecretFile, sameRemote } from '@veranda/store';
import { logAs } from '@veranda/workflow';
import express, { type ErrorRequestHandler, Router } from 'express';
import type { Backend } from '../backend';
import { addressesIn } from './push-notice';

/** Anyone may send this much before being refused. A push event lists few commits in full, and is far smaller. */
const MAX_EVENT_MIB = 5;

/** A git host's notice of a push, or of news on a pull request. Its signature stands in for a sign-in, and all it can cause is an early poll. */
export function webhook({ catalog, publisher, log, controlUrl, webhookSecretFile }: Backend): Router {
  return Router().post(
    '/webhooks/git',
    express.raw({ type: () => true, limit: `${MAX_EVENT_MIB}mb`, inflate: false }),
    explainSize,
    (async (request, response) => {
      if (webhookSecretFile === undefined) {
        throw new VerandaError('not-found', 'no-webhook', 'The webhook is off. Set `webhook.secretFile`.');
      }
      const secret = await readSecretFile(webhookSecretFile);
      const addresses = addressesIn(request.headers, request.body ?? Buffer.alloc(0), secret);
      const control = addresses.some((url) => sameRemote(url, controlUrl));
      const repositories = [...new Set(addresses.flatMap((url) => catalog.repositoriesAt(url)))].filter(
        ({ traits }) => traits.isPolled,
      );
      // Hosts wait only a few seconds for the answer. A failure shows in the console, as a poll's would.
      if (control) catalog.refresh().catch(logAs(log, 'The control repository could not be read'));
      for (const repository of repositories) void publisher.refresh(repository);
      response.status(202).json({ repositories: repositories.map(({ settings }) => settings.name), control });
    }) satisfies express.RequestHandler,
  );
}

const explainSize: ErrorRequestHandler = (error: { status?: number }, _request, _response, next) => {
  const message = `An event may hold ${MAX_EVENT_MIB} MiB. The next poll will find this push.`;
  next(error.status === 413 ? new VerandaError('too-large', 'request-too-large', message) : error);
};
