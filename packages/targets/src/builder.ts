import { CHART_FILE, type Compute, type Files } from '@veranda/krm';
import { type Build, hasKustomization, type Kustomize, overlaysOf, overlaysSharingBases } from '@veranda/kustomize';
import type { Snapshot } from '@veranda/store';
import { chartKind } from './kinds/chart';
import { kustomizeKind } from './kinds/kustomize';
import { kptKind, manifestsKind } from './kinds/manifests';
import { RepositoryLayout } from './layout/layout';
import { Outputs } from './output/outputs';
import { withVaryingMarked } from './output/varying';
import { overlapping } from './package-parts';
import { type Built, type Found, type Source, sourceOf, type TargetKind, type TargetOptions } from './target';

export interface PackageBuild extends Pick<Build, 'text' | 'remotes'> {
  /** The text with a mark in each field that differs between two renders, to compare it with another. */
  readonly comparable: string;
  /** The overlays that the root's output lacks, because each is a choice and they cannot be deployed together. */
  readonly alternatives: readonly string[];
}

interface FoundOfKind {
  readonly kind: TargetKind;
  readonly found: Found;
}

/** The one build, for the console, its checks and the command line. */
export class Builder {
  readonly outputs: Outputs;
  /** The first that fits a folder builds it. */
  readonly kinds: readonly TargetKind[];

  #lastLayout: WeakRef<RepositoryLayout> | undefined;
  readonly #found = new WeakMap<object, readonly FoundOfKind[]>();

  constructor(
    readonly kustomize: Kustomize,
    readonly compute: Compute,
  ) {
    this.kinds = [
      kustomizeKind(kustomize, compute),
      chartKind(kustomize.helm, compute),
      kptKind(compute),
      manifestsKind(compute),
    ];
    this.outputs = new Outputs(compute, kustomize.freshMs, kustomize.isUntrusted);
  }

  async layoutOf(snapshot: Snapshot): Promise<RepositoryLayout> {
    const layout = await RepositoryLayout.of(snapshot, this.compute, this.#lastLayout?.deref());
    this.#lastLayout = new WeakRef(layout);
    return layout;
  }

  /** The targets that the folders show. */
  find(layout: RepositoryLayout): readonly FoundOfKind[] {
    const all =
      this.#found.get(layout.kustomizations) ??
      this.kinds.flatMap((kind) => kind.find(layout).map((found) => ({ kind, found })));
    this.#found.set(layout.kustomizations, all);
    return all;
  }

  async build(source: Source, folder: string, options: TargetOptions): Promise<Built> {
    for (const kind of this.kinds) if (await kind.isAt(source, folder)) return kind.build(source, folder, options);
    throw new Error(`No kind of target builds "${folder}".`);
  }

  /** A package's root without a kustomization deploys its own resources and what its folders build, as under Flux. */
  async buildInPackage(files: Files, folder: string, options: TargetOptions): Promise<PackageBuild> {
    const source = sourceOf(files);
    const partAt = async (at: string): Promise<Omit<PackageBuild, 'alternatives'> & { folder: string }> => {
      const built = await this.build(source, at, options);
      const [text, again] = [await built.text(), await built.again?.()];
      const comparable = again === undefined ? text : await this.compute(withVaryingMarked, text, again);
      return { folder: at, text, comparable, remotes: built.remotes };
    };
    const own = await partAt(folder);
    if (folder !== '' || files.has(CHART_FILE) || (await hasKustomization(source.tree, '')))
      return { ...own, alternatives: [] };

    const sharing = await overlaysSharingBases(files);
    const apart = (await overlaysOf(files)).filter((it) => it.required && !sharing.includes(it.folder));
    const builds = await Promise.all(apart.map((overlay) => partAt(overlay.folder)));
    const alternatives = [...sharing, ...(await this.compute(overlapping, builds))].sort();
    const parts = [own, ...builds.filter((part) => !alternatives.includes(part.folder))];
    return {
      text: parts.flatMap(({ text }) => text || []).join('---\n'),
      comparable: parts.flatMap(({ comparable }) => comparable || []).join('---\n'),
      remotes: parts.flatMap(({ remotes }) => remotes),
      alternatives,
    };
  }
}
