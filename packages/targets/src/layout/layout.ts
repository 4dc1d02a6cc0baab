import { isDeepStrictEqual } from 'node:util';
import {
  append,
  baseNameOf,
  CHART_FILE,
  type Compute,
  folderOf,
  foldersAbove,
  isKptfilePath,
  isKustomizationPath,
  joinPaths,
  KUSTOMIZATION_NAMES,
  remembered,
} from '@veranda/krm';
import { foldersOf, type Named, type Tree, treeOf } from '@veranda/kustomize';
import { differingPaths, type LazyFile, type Snapshot } from '@veranda/store';
import { type FileFacts, factsIn, NO_FACTS } from './facts';

/** A kustomization, and what it names by paths from the root. */
interface Node {
  readonly folder: string;
  readonly isComponent: boolean;
  /** Other kustomizations. */
  readonly uses: readonly string[];
  /** Its own first. Those that are missing are left out. */
  readonly files: readonly string[];
  /** Those of its files that it lists as resources, and those that are patches with no `target`. */
  readonly resources: readonly string[];
  readonly untargeted: readonly string[];
  readonly charts: readonly string[];
}

/** The layout of a state with the same paths and links, and the files whose facts were different there. */
interface Near {
  readonly layout: RepositoryLayout;
  readonly stale: ReadonlySet<string>;
}

const MOST_LINKS = 40;

const layouts = new WeakMap<Snapshot, Promise<RepositoryLayout>>();

/** What builds on what in one state of a repository, worked out without building. */
export class RepositoryLayout {
  readonly tree: Tree;
  /** The folders of charts, and of kpt packages, that lie in no other. */
  readonly charts: readonly string[];
  readonly packages: readonly string[];
  /** One object for all states in which the same builds on the same, so it can key what follows from that. */
  readonly kustomizations: ReadonlyMap<string, Node>;
  readonly #paths: readonly string[];
  readonly #folders: ReadonlySet<string>;

  private constructor(
    readonly snapshot: Snapshot,
    private readonly facts: ReadonlyMap<string, FileFacts>,
    private readonly links: ReadonlyMap<string, string>,
    near?: Near,
  ) {
    this.#folders = near ? near.layout.#folders : foldersOf(snapshot.keys());
    this.tree = treeOf(snapshot, this.#folders);
    if (near) {
      const { layout, stale } = near;
      [this.#paths, this.charts, this.packages] = [layout.#paths, layout.charts, layout.packages];
      const renewed = (node: Node): Node =>
        node.files.some((path) => stale.has(path)) ? this.#nodeAt(node.folder, layout.kustomizations) : node;
      this.kustomizations =
        stale.size === 0
          ? layout.kustomizations
          : new Map([...layout.kustomizations.values()].map((node) => [node.folder, renewed(node)]));
      return;
    }
    this.#paths = [...snapshot.keys()].sort();
    const holding = (isMeant: (path: string) => boolean): string[] => [
      ...new Set(this.#paths.filter(isMeant).map(folderOf)),
    ];
    this.charts = outermost(holding((path) => baseNameOf(path) === CHART_FILE));
    this.packages = outermost(holding(isKptfilePath));
    const folders = new Set(holding(isKustomizationPath));
    // A chart may well have a template of that name.
    for (const chart of this.charts)
      for (const path of this.below(joinPaths(chart, 'templates'))) folders.delete(folderOf(path));
    this.kustomizations = new Map([...folders].map((folder) => [folder, this.#nodeAt(folder, folders)]));
  }

  /** Most edits add and remove no file, and then most of the layout of a state `near` it holds too. */
  static of(snapshot: Snapshot, compute: Compute, near?: RepositoryLayout): Promise<RepositoryLayout> {
    const read = async (): Promise<RepositoryLayout> => {
      const edited = near && (await near.#editedTo(snapshot, compute));
      if (edited) return edited;
      const links = [...snapshot].filter(([, { mode }]) => mode === 'symlink');
      const targets = links.map(async ([path, file]) => [path, String((await file.load()).content)] as const);
      return new RepositoryLayout(snapshot, await factsIn(snapshot, compute), new Map(await Promise.all(targets)));
    };
    const layout = layouts.get(snapshot) ?? read();
    layouts.set(snapshot, layout);
    layout.catch(() => layouts.delete(snapshot));
    return layout;
  }

  factsOf(path: string): FileFacts {
    return this.facts.get(this.links.size > 0 ? (this.followed(path).at(-1) as string) : path) ?? NO_FACTS;
  }

  has(path: string): boolean {
    return this.snapshot.has(path) || this.below(path).length > 0;
  }

  /** The files below a folder, in order. */
  below(folder: string): readonly string[] {
    // `0` is the character after `/`.
    return folder === '' ? this.#paths : this.#paths.slice(this.#indexOf(`${folder}/`), this.#indexOf(`${folder}0`));
  }

  /** The links on the way to a path, and last the path that it really is. */
  followed(path: string): string[] {
    const trail: string[] = [];
    let real = path;
    while (this.links.size > 0 && trail.length < MOST_LINKS) {
      const link = [real, ...foldersAbove(real)].findLast((it) => this.links.has(it));
      if (link === undefined) break;
      trail.push(link);
      real = joinPaths(folderOf(link), this.links.get(link) ?? '', real.slice(link.length));
    }
    return [...trail, real];
  }

  /** The kustomizations that some are built from, themselves included, the outermost first. */
  closureOf(...folders: string[]): Node[] {
    const reached = new Set(folders);
    for (const folder of reached) for (const used of this.kustomizations.get(folder)?.uses ?? []) reached.add(used);
    return [...reached].flatMap((folder) => this.kustomizations.get(folder) ?? []);
  }

  /** The kustomizations and charts that are built from some files. */
  foldersReachedBy(paths: readonly string[]): string[] {
    const wanted = new Set(paths);
    const charts = this.charts.filter((chart) => this.inputsOfChart(chart).some((path) => wanted.has(path)));
    const reached = new Set(charts);
    for (const { folder, files } of this.kustomizations.values())
      if (files.some((path) => wanted.has(path))) reached.add(folder);
    const users = usersIn(this.kustomizations);
    for (const folder of reached) for (const user of users.get(folder) ?? []) reached.add(user);
    return [...reached];
  }

  /** All the files that building some kustomizations reads. */
  inputsOf(...folders: string[]): string[] {
    const inputs = new Set<string>();
    for (const { files, charts } of this.closureOf(...folders)) {
      for (const path of files) inputs.add(path);
      for (const chart of charts) for (const path of this.inputsOfChart(chart)) inputs.add(path);
    }
    return [...inputs];
  }

  /** A chart, and those that its `file://` dependencies name. */
  chartsIn(folder: string): string[] {
    const charts = new Set([folder]);
    for (const chart of charts) {
      const { dependencies = [] } = this.factsOf(joinPaths(chart, CHART_FILE)).chart ?? {};
      for (const path of dependencies) charts.add(this.followed(joinPaths(chart, path)).at(-1) as string);
    }
    return [...charts];
  }

  inputsOfChart(folder: string): string[] {
    const reached = new Set(this.chartsIn(folder));
    for (const path of reached) {
      for (const next of [...this.followed(path), ...(this.snapshot.has(path) ? [] : this.below(path))])
        reached.add(next);
    }
    return [...reached].filter((path) => this.snapshot.has(path));
  }

  /** The files that hold a Secret, and all that a kustomization names which generates or patches one. */
  secretSources(): string[] {
    const named = [...this.kustomizations.values()].filter(({ files }) =>
      files.some((path) => this.factsOf(path).named && this.factsOf(path).holdsSecret),
    );
    return [
      ...new Set([
        ...this.#paths.filter((path) => this.facts.get(path)?.holdsSecret),
        ...named.flatMap(({ files }) => files),
      ]),
    ];
  }

  async #editedTo(snapshot: Snapshot, compute: Compute): Promise<RepositoryLayout | undefined> {
    if (snapshot.size !== this.snapshot.size) return undefined;
    const edited = new Map<string, LazyFile>();
    for (const path of differingPaths(this.snapshot, snapshot)) {
      const file = snapshot.get(path);
      if (!file || file.mode === 'symlink' || file.mode !== this.snapshot.get(path)?.mode) return undefined;
      edited.set(path, file);
    }
    const stale = [...(await factsIn(edited, compute))].filter(
      ([path, facts]) => !isDeepStrictEqual(facts, this.facts.get(path)),
    );
    const facts = stale.length === 0 ? this.facts : new Map([...this.facts, ...stale]);
    return new RepositoryLayout(snapshot, facts, this.links, {
      layout: this,
      stale: new Set(stale.map(([path]) => path)),
    });
  }

  #indexOf(start: string): number {
    let [low, high] = [0, this.#paths.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#paths[middle] as string) < start) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #nodeAt(folder: string, folders: Pick<ReadonlySet<string>, 'has'>): Node {
    const own = KUSTOMIZATION_NAMES.map((name) => (folder === '' ? name : `${folder}/${name}`)).filter((path) =>
      this.snapshot.has(path),
    );
    const [uses, files, charts] = [
      new Set<string>(),
      new Set(own.flatMap((path) => this.followed(path))),
      new Set<string>(),
    ];
    const { named } = this.factsOf(own[0] ?? '');
    const references = [...placedIn(folder, named)];
    for (const { role, location } of references) {
      const trail = this.followed(location);
      const path = trail.at(-1) as string;
      if (role === 'plugin' && !files.has(path)) references.push(...placedIn(folder, this.factsOf(path).named));
      for (const step of trail) files.add(step);
      if (role === 'chart') charts.add(path);
      else if (folders.has(path)) uses.add(path);
      // Configs that are built may name any file of the folder that runs them.
      if (role === 'plugin' && folders.has(path)) for (const inner of this.below(folder)) files.add(inner);
    }
    const present = [...files].filter((path) => this.snapshot.has(path));
    const resources = references.filter(({ role }) => role === 'base').map(({ location }) => location);
    const untargeted = (named?.untargeted ?? []).map((path) => joinPaths(folder, path));
    return {
      folder,
      resources,
      untargeted,
      isComponent: named?.isComponent ?? false,
      uses: [...uses],
      files: present,
      charts: [...charts],
    };
  }
}

/** The kustomizations that build on each kustomization and chart. */
const usersIn = remembered((nodes: ReadonlyMap<string, Node>) => {
  const users = new Map<string, string[]>();
  for (const { folder, uses, charts } of nodes.values())
    for (const used of uses.concat(charts)) append(users, used, folder);
  return users;
});

const placed = remembered((_named: Named) => new Map<string, Named['references']>());

/** With paths from the root. Each state of a repository asks again for nearly all the same. */
function placedIn(folder: string, named: Named | undefined): Named['references'] {
  if (!named) return [];
  const references =
    placed(named).get(folder) ??
    named.references.map(({ role, location }) => ({ role, location: joinPaths(folder, location) }));
  placed(named).set(folder, references);
  return references;
}

function outermost(folders: readonly string[]): string[] {
  const all = new Set(folders);
  return folders.filter((folder) => folder === '' || !liesIn(folder, all));
}

/** Whether a path is below one of some folders. */
export function liesIn(path: string, folders: Pick<ReadonlySet<string>, 'has'>): boolean {
  for (let folder = folderOf(path); folder !== ''; folder = folderOf(folder)) if (folders.has(folder)) return true;
  return folders.has('');
}
