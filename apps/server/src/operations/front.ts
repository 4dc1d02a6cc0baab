import express, { type Express, type RequestHandler } from 'express';
import type { Backend } from '../backend';
import type { Metrics } from './metrics';

export interface Started {
  readonly backend: Backend;
  readonly app: Express;
}

/**
 * Answers probes and scrapes from the first moment, without sign-in and under any Host, since they come to a pod's
 * address. Everything else waits for the app.
 */
export function createFront(starting: Promise<Started>, metrics: Metrics, servesMetrics: boolean): Express {
  let started: Started | undefined;
  let hasBeenReady = false;
  // Whoever starts the server reports a failure.
  starting.then((value) => (started = value)).catch(() => undefined);

  /** Once ready, it stays so: a git host that is down is down for all replicas, and they can still show what they have. */
  const whyNotReady = (): string | undefined => {
    if (hasBeenReady) return undefined;
    if (!started) return 'reading the control repository';
    const { repositories } = started.backend.catalog;
    const loading = repositories.filter(({ state }) => state === 'loading').length;
    hasBeenReady = loading === 0;
    return hasBeenReady ? undefined : `reading ${loading} of ${repositories.length} repositories`;
  };

  const front = express().disable('x-powered-by').disable('etag');
  front.get('/healthz', (_request, response) => void response.type('text').send('ok\n'));
  front.get('/readyz', (_request, response) => {
    const reason = whyNotReady();
    response.status(reason ? 503 : 200).type('text');
    response.send(`${reason ?? 'ok'}\n`);
  });
  front.get('/metrics', servesMetrics ? scrapeOf(metrics) : (_request, response) => void response.sendStatus(404));
  front.use('/api', metrics.timeRequests);
  front.use((request, response) =>
    starting.then(
      ({ app }) => app(request, response),
      () => response.destroy(),
    ),
  );
  return front;
}

/** For `metricsPort`, which serves nothing else. */
export function createMetricsFront(metrics: Metrics): Express {
  return express().disable('x-powered-by').disable('etag').get('/metrics', scrapeOf(metrics));
}

function scrapeOf({ registry }: Metrics): RequestHandler {
  return async (_request, response) => {
    response.type(registry.contentType).send(await registry.metrics());
  };
}
