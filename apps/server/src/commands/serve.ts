import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { limitParseCache, VerandaError } from '@veranda/krm';
import envPaths from 'env-paths';
import { pino } from 'pino';
import { openBackend } from '../backend';
import { buildId } from '../build-id';
import { readConfig } from '../config';
import { type ClusterFlags, withClusterFlags } from '../connections';
import { addDemoOnce } from '../demo/demo';
import { createApp } from '../http/app';
import { isLoopback } from '../http/loopback';
import { describeCheckout, registerCheckout } from '../open-checkout';
import { createFront, createMetricsFront } from '../operations/front';
import { Metrics } from '../operations/metrics';
import { RequestsInFlight, stopSignal } from '../operations/shutdown';
import { offloadTo } from '../rendering/offload';
import { RenderPool } from '../rendering/render-pool';

export interface ServeOptions extends ClusterFlags {
  /** A git checkout to register. */
  readonly folder?: string | undefined;
  readonly port?: number;
  readonly host?: string;
  readonly dataDir?: string;
  readonly config?: string;
  readonly demo: boolean;
  readonly insecureNoSignIn?: boolean;
}

const WIND_DOWN_MS = 3000;
/** This thread parses only small packages. */
const PARSE_CACHE_BYTES = 16 * 2 ** 20;

/** `installation` is the folder of the bundle, beside which lie its helpers, the web app and the demo's packages. */
export async function runServe(options: ServeOptions, installation: URL): Promise<void> {
  // Where memory is plentiful, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Work is spread over many functions, and every thread optimises its own. Deep inlining doubles that, and gains nothing.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
  limitParseCache(PARSE_CACHE_BYTES);
  const written = await withClusterFlags(readConfig(options.config), options);
  const config = { ...written, host: options.host ?? written.host };
  const dataDir = resolve(options.dataDir ?? config.dataDir ?? envPaths('veranda', { suffix: '' }).data);
  const log = pino(pino.destination({ fd: 2, sync: true }));
  const installed = (name: string): string => fileURLToPath(new URL(name, installation));

  if (!config.signIn && !options.insecureNoSignIn) requireLoopback(config.host);
  const checkout = options.folder === undefined ? undefined : await describeCheckout(options.folder);
  const metrics = new Metrics();
  const scrapes = config.metricsPort ? await listen(config.host, config.metricsPort, '`metricsPort`') : undefined;
  scrapes?.on('request', createMetricsFront(metrics));
  // The port is taken first, so that a second start fails before it touches the data folder.
  const server = await listen(config.host, options.port ?? config.port, '--port');
  const requests = new RequestsInFlight(server);
  const pool = new RenderPool({
    workerScript: new URL('render-worker.js', installation),
    settings: config.functions,
    workers: config.limits.concurrentRenders,
    queueLength: config.limits.waitingRenders,
  });
  const render = metrics.watchRenders(pool);
  const launcherScript = new URL('git-launcher.js', installation);
  const build = buildId(installation);
  const helpers = {
    render,
    compute: offloadTo(pool, render),
    launcherScript,
    build,
    log,
    workTree: checkout?.workTree,
  };
  const starting = openBackend(dataDir, config, helpers).then(async (backend) => {
    // The demo's repositories are folders of this machine, which a team cannot use.
    const opened = checkout && (await registerCheckout(backend, checkout));
    if (!checkout && options.demo && config.demo && !config.control && !config.signIn)
      await addDemoOnce(backend, installed('demo'));
    const app = createApp(backend, { config, webRoot: installed('web'), awaitWrite: requests.awaitWrite, log });
    return { backend, app, opened };
  });
  server.on('request', createFront(starting, metrics, !scrapes));
  const { backend, opened } = await starting;
  metrics.watchBackend(backend);
  const stopping = stopSignal();

  const { address, port, family } = server.address() as AddressInfo;
  const url = `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  process.stdout.write(`Veranda is running at ${url}\n`);
  if (opened) process.stderr.write(`The targets of ${checkout?.url} are at ${url}/repositories/${opened}/targets\n`);
  process.stderr.write(`Its data is in ${dataDir}. Press Ctrl+C to stop.\n`);

  await stopping;
  log.info('Stopping once the requests in flight have finished');
  const unfinished = await requests.drain(config.shutdownSeconds);
  if (unfinished > 0) log.warn({ unfinished }, 'Requests outlasted shutdownSeconds and were cut off');
  scrapes?.close();
  await Promise.all([backend.close(), pool.close()]);
  // Work that was cut off needs a moment to remove its files, such as SSH keys, but must not retry for ever.
  setTimeout(() => process.exit(0), WIND_DOWN_MS).unref();
}

function requireLoopback(host: string): void {
  if (isLoopback(host)) return;
  const message = `Veranda has no sign-in, so it listens on loopback only, not on ${host}. Configure \`signIn\` (see docs/security.md), or pass --insecure-no-sign-in.`;
  throw new VerandaError('forbidden', 'not-loopback', message);
}

async function listen(host: string, port: number, setting: string): Promise<Server> {
  // Longer than proxies keep an idle connection, so that they never send on one that is being closed.
  const server = createServer({ keepAliveTimeout: 75_000 }).listen(port, host);
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new VerandaError(
      'conflict',
      'port-in-use',
      `Port ${port} is in use, perhaps by Veranda itself. Choose another with ${setting}.`,
    );
  });
  return server;
}
