import { posix } from 'node:path';
import { type Chart, type Release, type Vary, withFilesPlaced } from '@veranda/helm';
import {
  baseNameOf,
  type Compute,
  type Files,
  folderOf,
  formatProblem,
  isDataPath,
  isInside,
  joinPaths,
  type PackageFile,
  parseYaml,
  relativeTo,
  stringifyYaml,
  syntaxProblems,
  textOf,
  type ValueMap,
} from '@veranda/krm';
import { digestOf } from '@veranda/store';
import type { Kustomization } from '../layout/kustomization';
import type { Tree } from '../layout/tree';
import type { Program, Run } from '../program';
import { type Origin, withOrigins } from './origins';

/** A tree and its place in the scratch folder. */
export interface Mount {
  readonly tree: Tree;
  readonly root: string;
  /** What goes before a path of the tree in a message. */
  readonly label: string;
  /** The repository and the ref of a remote base. */
  readonly source?: Omit<Origin, 'path'>;
}

/** A kustomization as kustomize will see it: all that it names lies in the scratch folder. */
export interface Unit {
  readonly mount: Mount;
  readonly written: Kustomization;
  /** In the scratch folder. */
  readonly folder: string;
  readonly value: ValueMap;
  readonly bases: Unit[];
  readonly components: Unit[];
}

export interface RemoteBase {
  readonly address: string;
  /** Undefined for a single file. */
  readonly commit: string | undefined;
  /** Unless a tag or a commit pins it: its repository, if it has one, and the ids of the files that are read, by path. */
  readonly moving?: { readonly remote?: string; readonly files: Map<string, string> } | undefined;
}

/** Where a unit keeps what has no path of its own: downloads and inline text. */
export const ATTACHMENTS = '.veranda';
/** Each chart of a unit lies in this folder, under its digest. */
export const CHART_HOME = `${ATTACHMENTS}/charts`;

/** The content of one scratch folder. It holds only what the kustomizations name, and no link. */
export class Stage {
  readonly files = new Map<string, PackageFile>();
  readonly units = new Map<string, Unit>();
  readonly mounts = new Map<string, Mount>();
  readonly remotes = new Map<string, RemoteBase>();
  readonly releases: Release[] = [];
  /** Where each attachment came from: a path on the stage, or somewhere else. */
  readonly #attached = new Map<string, string | Origin>();
  /** The folder of each chart, for messages. */
  readonly chartFolders = new Map<Chart, string>();

  constructor(
    private readonly program: Program,
    readonly compute: Compute,
    private readonly explainsSyntax: boolean,
  ) {}

  /** Gives the file's path as the unit must name it. */
  put(unit: Unit, path: string, { content }: Pick<PackageFile, 'content'>): string {
    this.files.set(path, { content, mode: 'regular' });
    return pathFrom(unit, path);
  }

  attach(unit: Unit, file: Pick<PackageFile, 'content'>, origin?: string | Origin): string {
    const path = joinPaths(unit.folder, ATTACHMENTS, digestOf([file.content]));
    if (origin) this.#attached.set(path, origin);
    return this.put(unit, path, file);
  }

  /** Builds a folder. `kustomizations` holds what to write in each folder, by default every unit as it is. */
  async run(
    folder: string,
    kustomizations: ReadonlyMap<string, ValueMap> = this.kustomizations(),
    vary?: Vary,
  ): Promise<Run> {
    const written = [...kustomizations].map(([at, value]): [string, PackageFile] => [
      joinPaths(at, 'kustomization.yaml'),
      { content: stringifyYaml(value), mode: 'regular' },
    ]);
    const files: Files = new Map([...this.files, ...written, ...(vary ? this.#varied(vary) : [])]);
    const { ok, text } = await this.program.run(files, folder, this.releases.length > 0);
    return {
      ok,
      text: ok
        ? withOrigins(text, folder, (path) => this.#originOf(path, folder))
        : this.#inUsersWords((await this.#syntaxFault(text)) ?? text),
    };
  }

  /** Undefined where the path on the stage is the true one. */
  #originOf(staged: string, built: string): Origin | undefined {
    const unit = baseNameOf(staged) === 'kustomization.yaml' ? this.units.get(folderOf(staged)) : undefined;
    const real = unit ? joinPaths(unit.mount.root, unit.written.file) : (this.#attached.get(staged) ?? staged);
    if (typeof real !== 'string') return real;
    const [root = ''] = real.split('/');
    const source = this.mounts.get(root)?.source;
    if (source) return { ...source, path: relativeTo(real, root) };
    return real === staged ? undefined : { path: posix.relative(`/${built}`, `/${real}`) };
  }

  /** The charts for a second run, and a file that makes it a new one, which no cache answers. */
  #varied(vary: Vary): Files {
    const charts = new Map([...this.files].filter(([path]) => path.includes(`/${CHART_HOME}/`)));
    return new Map([...vary(charts), ['again', { content: '', mode: 'regular' }]]);
  }

  /** Of a file that kustomize cannot parse, it names the line where it gave up, counted within the document. */
  async #syntaxFault(complaint: string): Promise<string | undefined> {
    if (!this.explainsSyntax || !/yaml:|MalformedYAML|map key/.test(complaint)) return undefined;
    // A chart's templates are not YAML, and Helm has said what is wrong with them.
    if (this.releases.length > 0 && complaint.includes('/templates/')) return undefined;
    const named = [...this.files].filter(([path]) => isDataPath(path) && complaint.includes(baseNameOf(path)));
    return this.compute(firstSyntaxFault, new Map(named));
  }

  /** The files of `unit`'s own tree that the build reads, by their paths in it, with later layers first. */
  inputsOf({ mount }: Unit): Files {
    const kustomizations = [...this.units.values()]
      .filter((unit) => unit.mount.root === mount.root)
      .map(({ written: { file, part } }) => {
        const content = '\n'.repeat(part.line - 1) + part.document.text;
        return [file, { content, mode: 'regular' }] as const;
      });
    const files = [...this.files]
      .filter(([path]) => isInside(path, mount.root) && !path.includes(`/${ATTACHMENTS}/`))
      .map(([path, file]) => [relativeTo(path, mount.root), file] as const);
    return new Map([...kustomizations, ...files].reverse());
  }

  kustomizations(): Map<string, ValueMap> {
    return new Map([...this.units].map(([folder, { value }]) => [folder, value]));
  }

  #inUsersWords(message: string): string {
    const placed = [...this.chartFolders].reduce(
      (text, [chart, folder]) => withFilesPlaced(text, chart, folder),
      message,
    );
    return placed.replace(/(?:\.\.?\/)*(tree-\w+)\/?/g, (text, root) => this.mounts.get(root)?.label ?? text);
  }
}

export function firstSyntaxFault(files: Files): string | undefined {
  return [...files]
    .flatMap(([path, file]) => syntaxProblems(path, parseYaml(textOf(file) ?? '')))
    .map(formatProblem)[0];
}

/** The leading dot keeps kustomize from reading a path such as `github.com/acme/infra` as an address. */
export function pathFrom(unit: Unit, path: string): string {
  return `./${posix.relative(`/${unit.folder}`, `/${path}`)}`;
}
