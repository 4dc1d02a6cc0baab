import type { Compute, Files } from '@veranda/krm';
import { type Build, hasKustomization, type Kustomize, overlaysOf, overlaysSharingBases } from '@veranda/kustomize';
import { kustomizeKind } from './kinds/kustomize';
import { manifestsKind } from './kinds/manifests';
import { overlapping } from './package-parts';
import { type Built, type Source, sourceOf, type TargetKind, type TargetOptions } from './target';

export interface PackageBuild extends Build {
  /** The overlays that the root's output lacks, because each is a choice and they cannot be deployed together. */
  readonly alternatives: readonly string[];
}

/** The one build, for the console, its checks and the command line. */
export class Builder {
  /** The first that fits a folder builds it. */
  private readonly kinds: readonly TargetKind[];

  constructor(
    kustomize: Kustomize,
    private readonly compute: Compute,
  ) {
    this.kinds = [kustomizeKind(kustomize, compute), manifestsKind(compute)];
  }

  async build(source: Source, folder: string, options: TargetOptions): Promise<Built> {
    for (const kind of this.kinds) if (await kind.isAt(source, folder)) return kind.build(source, folder, options);
    throw new Error(`No kind of target builds "${folder}".`);
  }

  /** A package's root without a kustomization deploys its own resources and what its folders build, as under Flux. */
  async buildInPackage(files: Files, folder: string, options: TargetOptions): Promise<PackageBuild> {
    const source = sourceOf(files);
    const partAt = async (at: string): Promise<Build & { folder: string }> => {
      const { text, remotes } = await this.build(source, at, options);
      return { folder: at, text: await text(), remotes };
    };
    const own = await partAt(folder);
    if (folder !== '' || (await hasKustomization(source.tree, ''))) return { ...own, alternatives: [] };
    const sharing = await overlaysSharingBases(files);
    const apart = (await overlaysOf(files)).filter((it) => it.required && !sharing.includes(it.folder));
    const builds = await Promise.all(apart.map((overlay) => partAt(overlay.folder)));
    const alternatives = [...sharing, ...(await this.compute(overlapping, builds))].sort();
    const parts = [own, ...builds.filter((part) => !alternatives.includes(part.folder))];
    return {
      text: parts.flatMap(({ text }) => text || []).join('---\n'),
      remotes: parts.flatMap(({ remotes }) => remotes),
      alternatives,
    };
  }
}
