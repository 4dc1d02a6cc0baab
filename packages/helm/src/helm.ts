import { type ExecFileException, execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import {
  type Compute,
  computeHere,
  type Files,
  hasCode,
  joinPaths,
  type PackageFile,
  VerandaError,
} from '@veranda/krm';
import { digestOf, type FetchRules, MIB, memo } from '@veranda/store';
import { writeFolder } from '@veranda/store/folder';
import PQueue from 'p-queue';
import { type Chart, type ChartAddress, checkReleaseName, type Release } from './chart';
import { completeChart, type Suppliers } from './dependencies';
import { withFilesPlaced } from './messages';
import { withoutOutsideSchemas } from './schemas';
import { ChartCache } from './sources/chart-cache';
import { ChartFetcher, type ChartOptions } from './sources/chart-fetcher';
import { entriesInIndex } from './sources/repository';
import { type Rendered, twiceIfVarying, type Vary } from './variation';

export const HELM_NOT_INSTALLED = 'helm-not-installed';

const MOST_OUTPUT_MEGABYTES = 64;

interface HelmOptions {
  readonly settings: FetchRules & { readonly buildSeconds: number };
  /** Where archives are kept. Without it, they are remembered only in memory. */
  readonly cacheFolder?: string | undefined;
  /** Runs `HELM_TASKS`; by default on this thread. */
  readonly compute?: Compute | undefined;
}

/** What `Helm` gives to its `compute`. */
export const HELM_TASKS = { entriesInIndex };

/** Renders with the real Helm, and fetches for it. */
export class Helm {
  readonly #closing = new AbortController();
  readonly #queue = new PQueue({ concurrency: availableParallelism() });
  readonly #renders = memo<Rendered>({ bytes: 32 * MIB, sizeOf: ({ text, again = '' }) => text.length + again.length });
  readonly #fetcher: ChartFetcher;
  readonly #seconds: number;

  constructor(private readonly options: HelmOptions) {
    const { settings, cacheFolder, compute = computeHere } = options;
    this.#fetcher = new ChartFetcher(settings, new ChartCache(cacheFolder), compute, this.#closing.signal);
    this.#seconds = settings.buildSeconds;
  }

  /** Another, with caches of its own. The caller closes it. */
  apart(name: string, settings: HelmOptions['settings']): Helm {
    const { cacheFolder, compute } = this.options;
    return new Helm({ settings, compute, cacheFolder: cacheFolder && join(cacheFolder, name) });
  }

  async fetch(address: ChartAddress, options: ChartOptions): Promise<Chart> {
    const chart = await completeChart(await this.#fetcher.fetch(address, options), undefined, `${address.name}/`);
    return { ...chart, isRemote: true };
  }

  /** The chart in a folder. `filesIn` reads any folder of its repository. */
  async open(filesIn: (folder: string) => Promise<Files>, folder: string, options: ChartOptions): Promise<Chart> {
    const suppliers: Suppliers = {
      remote: (address) => this.#fetcher.fetch(address, options),
      beside: (path) => filesIn(joinPaths(folder, path)),
    };
    return completeChart(await filesIn(folder), suppliers, folder && `${folder}/`);
  }

  /** `helm template`. `folder` is where the chart lies, for messages. */
  async render(release: Release, folder = release.chart.name): Promise<Rendered> {
    checkReleaseName(release.name);
    const files = new Map<string, PackageFile>([
      ...[...withoutOutsideSchemas(release.chart.files)].map(([path, file]) => [`chart/${path}`, file] as const),
      ...release.values.map((content, at) => [`values-${at + 1}.yaml`, { content, mode: 'regular' }] as const),
    ]);
    const args = argumentsFor(release);
    const key = digestOf([...args, ...[...files].flatMap(([path, { content }]) => [path, content])]);
    const run = (vary?: Vary): Promise<string> => this.#queue.add(() => this.#run(vary?.(files) ?? files, args));
    return this.#renders(key, () => twiceIfVarying([release], run)).catch((error: unknown) => {
      throw hasCode(error, 'build-failed')
        ? buildFailure(withFilesPlaced(error.message, release.chart, folder))
        : error;
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#queue.onIdle();
  }

  async #run(files: Files, args: readonly string[]): Promise<string> {
    const cwd = await mkdtemp(join(tmpdir(), 'veranda-build-'));
    try {
      writeFolder(cwd, files);
      const { PATH, SystemRoot } = process.env;
      // With a home of its own, it has no plugins, logins or clusters.
      const env = { PATH, SystemRoot, HOME: cwd, KUBECONFIG: devNull };
      const limits = { timeout: Math.ceil(this.#seconds * 1000), maxBuffer: MOST_OUTPUT_MEGABYTES * MIB };
      const options = { cwd, env, signal: this.#closing.signal, killSignal: 'SIGKILL', ...limits } as const;
      return (await promisify(execFile)('helm', args, options)).stdout;
    } catch (error) {
      throw error instanceof VerandaError ? error : this.#failure(error as ExecFileException);
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
  }

  #failure({ code, killed, message, stderr = '' }: ExecFileException): VerandaError {
    if (typeof code === 'number') return new VerandaError('invalid', 'build-failed', stderr);
    if (code === 'ENOENT') return helmNotInstalled();
    const reason =
      code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'
        ? `it printed more than ${MOST_OUTPUT_MEGABYTES} MB. Split the chart.`
        : killed
          ? `it ran for ${this.#seconds} s. If it needs longer, raise \`kustomize.buildSeconds\`.`
          : message;
    return new VerandaError('invalid', 'helm-stopped', `Helm was stopped: ${reason}`);
  }
}

export function helmNotInstalled(): VerandaError {
  const message =
    'Helm is not on the PATH. Install it (https://helm.sh/docs/intro/install/), for example with `brew install helm`.';
  return new VerandaError('unreachable', HELM_NOT_INSTALLED, message);
}

/** Each of the user's texts is the value of an option, or follows `--`. */
function argumentsFor({
  name,
  namespace,
  values,
  parameters = [],
  kubeVersion,
  apiVersions = [],
  skips = [],
}: Release): string[] {
  const options = [
    namespace && `--namespace=${namespace}`,
    kubeVersion && `--kube-version=${kubeVersion}`,
    ...apiVersions.map((version) => `--api-versions=${version}`),
    ...values.map((_text, at) => `--values=values-${at + 1}.yaml`),
    ...parameters.map(({ flag, text }) => `--${flag}=${text}`),
    !skips.includes('crds') && '--include-crds',
    ...skips.filter((what) => what !== 'crds').map((what) => `--skip-${what}`),
  ];
  return [
    'template',
    ...options.filter((option) => typeof option === 'string' && option !== ''),
    '--',
    name,
    './chart',
  ] as string[];
}

function buildFailure(stderr: string): VerandaError {
  const message = stderr
    .replace(/^(level=(INFO|WARN)|WARNING:|Use --debug).*$/gm, '')
    .replace(/^Error: /m, '')
    .trim();
  return new VerandaError('invalid', 'build-failed', message);
}
