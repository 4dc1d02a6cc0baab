import { type ExecFileException, execFile } from 'node:child_process';
import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism, devNull, tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { helmNotInstalled } from '@veranda/helm';
import { type Files, VerandaError } from '@veranda/krm';
import { digestOf, memo } from '@veranda/store';
import { writeFolder } from '@veranda/store/folder';
import PQueue from 'p-queue';
import { installedPrograms } from './installed-programs';
import type { SavedBuilds } from './saved-builds';

/** What kustomize printed: manifests, or why there are none. */
export interface Run {
  readonly ok: boolean;
  readonly text: string;
}

export const NOT_INSTALLED = 'kustomize-not-installed';

const COMMANDS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;
const MAX_OUTPUT_MEGABYTES = 64;
/** In characters. */
const LARGE_INPUT = 1_000_000;
const TURN_MS = 10;
/**
 * At Go's default growth of 100%, kustomize spends a third of its time collecting a heap of a few megabytes. A large
 * build collects more often as it nears the soft limit.
 */
const GO_HEAP = { GOGC: '400', GOMEMLIMIT: '256MiB' };

/** The real kustomize, on files in a scratch folder. Its defaults keep plugins off and files below their kustomization. */
export class Program {
  readonly #queue = new PQueue({ concurrency: availableParallelism() });
  readonly #runs = memo<Run>({ bytes: 64 * 2 ** 20, sizeOf: ({ text }) => text.length });
  readonly #installed = new Map<boolean, string[] | Promise<string[]>>();
  #lastTurn = Promise.resolve();

  constructor(
    private readonly seconds: number,
    private readonly signal: AbortSignal,
    private readonly saved?: SavedBuilds,
  ) {}

  /** Kustomize is left nothing to fetch, so the same files always give the same answer. */
  run(files: Files, folder: string, withHelm: boolean): Promise<Run> {
    const flags = withHelm ? ['--enable-helm'] : [];
    if ([...files.values()].reduce((size, { content }) => size + content.length, 0) < LARGE_INPUT)
      return this.#run(files, folder, flags);
    // Hashing and writing these takes a moment, and an inspection starts several builds. Requests go in between.
    this.#lastTurn = this.#lastTurn.then(() => setTimeout(TURN_MS));
    return this.#lastTurn.then(() => this.#run(files, folder, flags));
  }

  #run(files: Files, folder: string, flags: readonly string[]): Promise<Run> {
    const key = digestOf([folder, ...[...files].flatMap(([path, { content }]) => [path, content])]);
    const build = (): Promise<Run> => this.#queue.add(() => this.#inScratch(files, folder, flags));
    return this.#runs(key, () => (this.saved ? this.#unlessSaved(this.saved, key, flags.length > 0, build) : build()));
  }

  async #unlessSaved(saved: SavedBuilds, input: string, withHelm: boolean, build: () => Promise<Run>): Promise<Run> {
    const options = { env: environment(), timeout: Math.ceil(this.seconds * 1000) };
    const found = this.#installed.get(withHelm) ?? installedPrograms(withHelm, options);
    this.#installed.set(withHelm, found);
    const programs = Array.isArray(found) ? found : await found.catch(() => undefined);
    // The build says what is wrong with a shim that does not run.
    if (!programs) return build();
    const key = digestOf([input, ...programs]);
    const text = saved.read(key);
    if (text !== undefined) return { ok: true, text };
    const run = await build();
    if (run.ok) await saved.save(key, run.text);
    return run;
  }

  idle(): Promise<void> {
    return this.#queue.onIdle();
  }

  async #inScratch(files: Files, folder: string, flags: readonly string[]): Promise<Run> {
    // Nothing is awaited before kustomize starts, so it runs while the caller looks at the patches.
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'veranda-build-')));
    try {
      writeFolder(scratch, files);
      const { ok, text } = await this.#execute(scratch, folder, flags);
      if (!ok && /exec: "helm"/.test(text)) throw helmNotInstalled();
      return { ok, text: ok ? text : plainWords(text.replaceAll(scratch + sep, '')) };
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  async #execute(cwd: string, folder: string, flags: readonly string[]): Promise<Run> {
    const env = environment();
    const limits = { timeout: Math.ceil(this.seconds * 1000), maxBuffer: MAX_OUTPUT_MEGABYTES * 2 ** 20 };
    for (const [program, verb] of COMMANDS) {
      try {
        const options = { cwd, env, signal: this.signal, killSignal: 'SIGKILL', ...limits } as const;
        return {
          ok: true,
          text: (await promisify(execFile)(program, [verb, ...flags, `./${folder}`], options)).stdout,
        };
      } catch (error) {
        const { code, stderr = '' } = error as ExecFileException;
        if (typeof code === 'number') return { ok: false, text: stderr };
        if (code !== 'ENOENT') throw this.#stopped(error as ExecFileException);
      }
    }
    const message =
      'Neither kustomize nor kubectl is on the PATH. Install one (https://kubectl.docs.kubernetes.io/installation/kustomize/), for example with `brew install kustomize`.';
    throw new VerandaError('unreachable', NOT_INSTALLED, message);
  }

  #stopped({ code, killed, message }: ExecFileException): VerandaError {
    const reason =
      code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'
        ? `it printed more than ${MAX_OUTPUT_MEGABYTES} MB. Split the package.`
        : killed
          ? `it ran for ${this.seconds} s. If it needs longer, raise \`kustomize.buildSeconds\`.`
          : message;
    return new VerandaError('invalid', 'kustomize-stopped', `Kustomize was stopped: ${reason}`);
  }
}

/** Older versions copy variables into generated ConfigMaps, so they get none that could be secret. */
function environment(): NodeJS.ProcessEnv {
  const { PATH, HOME, SystemRoot } = process.env;
  return { PATH, HOME, SystemRoot, KUBECONFIG: devNull, GIT_ALLOW_PROTOCOL: 'none', ...GO_HEAP };
}

/** Kustomize tries every folder as a file first, and reports that attempt too, at each level. */
function plainWords(stderr: string): string {
  return stderr
    .replace(/^# Warning:.*\n/gm, '')
    .replace(
      /accumulation err='accumulating resources from '[^']*': (read [^']*: is a directory|'[^']*' must resolve to a file)': /g,
      '',
    )
    .replace(/accumulating (resources|components): |^error: /gim, '')
    .replace(/: unable to run: 'helm .*/s, '')
    .replace(/recursed (accumulation|merging) (of|from) path /g, 'in ')
    .trim();
}
