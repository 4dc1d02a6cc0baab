import { Helm, type Release, type Rendered, twiceIfVarying } from '@veranda/helm';
import { type Compute, computeHere, type Files, filesFromTexts, VerandaError } from '@veranda/krm';
import { checkRemote, type GitAddress, type GitCache } from '@veranda/store';
import { type Tree, treeOf } from './layout/tree';
import { type Finding, isConflict } from './patches/finding';
import { type Inspection, inspect, type Scope } from './patches/inspect';
import { Past } from './patches/past';
import { type BuildFailure, type StageFolder, subjectOf, survey } from './patches/survey';
import { Program } from './program';
import type { SavedBuilds } from './saved-builds';
import { forTeam, type KustomizeSettings } from './settings';
import { withoutSignIn } from './sources/anonymous';
import { type Checkout, type Fetch, type FetchOptions, Remotes } from './sources/remotes';
import { Locator } from './staging/locator';
import { type RemoteBase, Stage } from './staging/stage';
import { Stager } from './staging/stager';

export interface Build extends Rendered {
  readonly remotes: readonly RemoteBase[];
  /** The charts that it renders. */
  readonly releases: readonly Release[];
}

interface Inputs {
  /** What the build read from its own tree, with later layers first. */
  readonly inputs: Files;
}

export interface CheckedBuild extends Inputs, Pick<Build, 'remotes' | 'releases'> {
  /** Undefined if there is a failure. */
  readonly text: string | undefined;
  readonly failure: BuildFailure | undefined;
  readonly conflicts: readonly Finding[];
}

export interface BuildOptions extends FetchOptions {
  /** What goes before the tree's paths in a message. */
  readonly label?: string;
  /** A task waits for this build, so it can start no other. A file that is not YAML gets kustomize's own words then. */
  readonly isInTask?: boolean;
  /** As under Flux: a kustomization may name files outside its own folder. */
  readonly readsAnyFolder?: boolean;
}

export interface InspectOptions extends FetchOptions {
  /** Gives the package as it was, oldest first. */
  readonly earlier: () => Promise<Files[]>;
  readonly scope: Scope;
}

interface KustomizeOptions {
  /** Made with `gitOptionsFor(settings)`. */
  readonly git: Pick<GitCache, 'checkout'>;
  readonly settings: KustomizeSettings;
  /** It is closed with this. */
  readonly helm?: Helm;
  /** Without it, builds are remembered only in memory. */
  readonly saved?: SavedBuilds;
  /** Runs `KUSTOMIZE_TASKS`; by default on this thread. */
  readonly compute?: Compute;
  /** Set by `forUntrusted`. */
  readonly isUntrusted?: boolean;
}

/** Builds with the real kustomize, and fetches for it. */
export class Kustomize {
  readonly helm: Helm;
  readonly isUntrusted: boolean;
  readonly #git: KustomizeOptions['git'];
  #untrusted: Kustomize | undefined;
  readonly #closing = new AbortController();
  readonly #settings: KustomizeSettings;
  readonly #compute: Compute;
  readonly #program: Program;
  readonly #remotes: Remotes;

  constructor({
    git,
    settings,
    saved,
    compute = computeHere,
    helm = new Helm({ settings, compute }),
    isUntrusted = false,
  }: KustomizeOptions) {
    this.isUntrusted = isUntrusted;
    this.#git = git;
    this.helm = helm;
    this.#compute = compute;
    this.#settings = settings;
    this.#program = new Program(settings.buildSeconds, this.#closing.signal, saved);
    this.#remotes = new Remotes(git, settings, this.#closing.signal);
  }

  /**
   * The one for files that anyone may have written. It asks only listed hosts, its git signs in to nothing, and it
   * shares no cache with this one. It is closed with this.
   */
  forUntrusted(): Kustomize {
    const settings = forTeam(this.#settings);
    this.#untrusted ??= new Kustomize({
      git: withoutSignIn(this.#git),
      settings,
      helm: this.helm.apart('anonymous', settings),
      compute: this.#compute,
      isUntrusted: true,
    });
    return this.#untrusted;
  }

  /** How long what was fetched is taken to be unchanged. */
  get freshMs(): number {
    return Math.max(1, Math.round(this.#settings.refreshSeconds * 1000));
  }

  /** What builds are waiting for. */
  get fetches(): Fetch[] {
    return [...this.#remotes.underWay, ...(this.#untrusted?.fetches ?? [])];
  }

  async build(tree: Tree, folder: string, options: BuildOptions = {}): Promise<Build & Inputs> {
    const { stage, unit } = await this.#stager(options)(tree, folder);
    const rendered = await twiceIfVarying(stage.releases, async (vary) => {
      const { ok, text } = await stage.run(unit.folder, stage.kustomizations(), vary);
      if (ok) return text;
      throw new VerandaError('invalid', 'build-failed', text);
    });
    return {
      ...rendered,
      remotes: [...stage.remotes.values()],
      releases: stage.releases,
      inputs: stage.inputsOf(unit),
    };
  }

  /** Builds all that must build, and judges its patches. */
  async inspect(files: Files, { earlier, scope, ...options }: InspectOptions): Promise<Inspection> {
    const stager = this.#stager(options);
    return inspect(await survey(stager, await subjectOf(files)), new Past(stager, earlier), scope);
  }

  /** Like `build`, and finds the patches that fail or match nothing. Where there are none, it costs one more build at most. */
  async buildChecked(tree: Tree, folder: string, options: BuildOptions = {}): Promise<CheckedBuild> {
    const stager = this.#stager(options);
    const staged = await stager(tree, folder);
    const inspecting = async (): Promise<Inspection> =>
      inspect(
        await survey(async () => staged, { tree, overlays: [folder] }),
        new Past(stager, async () => []),
        'conflicts',
      );
    const [{ ok, text }, { failures, findings }] = await Promise.all([
      staged.stage.run(staged.unit.folder),
      inspecting(),
    ]);
    const inputs = staged.stage.inputsOf(staged.unit);
    const [conflicts, remotes] = [findings.filter(isConflict), [...staged.stage.remotes.values()]];
    return {
      text: ok ? text : undefined,
      failure: failures[0],
      conflicts,
      inputs,
      remotes,
      releases: staged.stage.releases,
    };
  }

  /** A remote base, and those that it builds on. Nothing is built. */
  async remotesOf(address: string, options: FetchOptions): Promise<RemoteBase[]> {
    const files = filesFromTexts({ 'kustomization.yaml': JSON.stringify({ resources: [address] }) });
    return [...(await this.#stager(options)(treeOf(files), '')).stage.remotes.values()];
  }

  /** The whole repository that an address names. */
  checkout(address: GitAddress, options: FetchOptions = {}): Promise<Checkout> {
    return this.#remotes.checkout(address, options);
  }

  /** Refuses a repository that the settings do not allow. */
  checkRemote(remote: string): void {
    checkRemote(this.#settings, remote);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#program.idle(), this.helm.close(), this.#untrusted?.close()]);
  }

  #stager({ label = '', isInTask = false, readsAnyFolder = false, ...options }: BuildOptions): StageFolder {
    return async (tree, folder) => {
      const stage = new Stage(this.#program, this.#compute, !isInTask);
      const stager = new Stager(stage, new Locator(stage, this.#remotes, options), {
        helm: this.helm,
        options,
        readsAnyFolder,
      });
      return { stage, unit: await stager.unit({ tree, root: 'tree-package', label }, folder) };
    };
  }
}
