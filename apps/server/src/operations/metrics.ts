import type { Renderer } from '@veranda/render';
import type { RequestHandler } from 'express';
import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Backend } from '../backend';
import { isEventStream } from '../http/stream-events';
import type { RenderPool } from '../rendering/render-pool';
import { VERSION } from '../version';

const SECONDS = [0.01, 0.05, 0.2, 1, 5, 20, 60];

/** Prometheus metrics. They are served without sign-in, so no label may hold a name or anything else that users wrote. */
export class Metrics {
  readonly registry = new Registry();
  private readonly requests = this.histogram('http_request', 'API requests', ['method', 'route', 'status']);
  private readonly renders = this.histogram('render', 'renders, with their wait for a worker', ['status']);

  constructor() {
    collectDefaultMetrics({ register: this.registry });
    this.gauge('build_info', 'The version of Veranda.', 'version', () => ({ [VERSION]: 1 }));
  }

  readonly timeRequests: RequestHandler = (request, response, next) => {
    const stop = this.requests.startTimer();
    response.on('close', () => {
      if (isEventStream(response)) return;
      // 499 is what proxies log for a client that left before its answer.
      const status = response.headersSent ? response.statusCode : 499;
      stop({ method: request.method, route: request.route?.path ?? 'none', status });
    });
    next();
  };

  /** The pool's renderer, timed. */
  watchRenders(pool: RenderPool): Renderer {
    this.gauge('renders', 'Renders that are running, or waiting for a worker.', 'state', () => pool.load);
    return async (...call) => {
      const stop = this.renders.startTimer();
      const result = await pool.render(...call).catch((error: unknown) => {
        stop({ status: 'refused' });
        throw error;
      });
      stop({ status: result.status });
      return result;
    };
  }

  watchBackend({ catalog, clusters }: Backend): void {
    this.gauge('repositories', 'Registered repositories.', 'state', () =>
      countStates(catalog.repositories, ['loading', 'ready', 'failing']),
    );
    this.gauge('clusters', 'Connected clusters.', 'state', () =>
      countStates(clusters.all, ['connecting', 'ready', 'failing']),
    );
    const problems = new Gauge({
      name: 'veranda_control_problems',
      help: 'Bad objects in the control repository, and one more while it cannot be reached.',
      registers: [this.registry],
      collect: (): void => problems.set(catalog.problems.length),
    });
  }

  private histogram(name: string, subject: string, labelNames: string[]): Histogram {
    return new Histogram({
      name: `veranda_${name}_duration_seconds`,
      help: `The duration of ${subject}.`,
      labelNames,
      buckets: SECONDS,
      registers: [this.registry],
    });
  }

  private gauge(name: string, help: string, label: string, read: () => Record<string, number>): void {
    new Gauge({
      name: `veranda_${name}`,
      help,
      labelNames: [label],
      registers: [this.registry],
      collect(): void {
        for (const [key, value] of Object.entries(read())) this.labels(key).set(value);
      },
    });
  }
}

function countStates<State extends string>(
  items: readonly { readonly state: State }[],
  states: readonly State[],
): Record<string, number> {
  return Object.fromEntries(states.map((state) => [state, items.filter((item) => item.state === state).length]));
}
