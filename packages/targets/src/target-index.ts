import { randomUUID } from 'node:crypto';
import { type Files, isAtOrInside, once } from '@veranda/krm';
import { digestOf, type FileChanges, loadFiles, pathsWithin, type Snapshot, withChanges } from '@veranda/store';
import type { Builder } from './builder';
import { type Declared, findDeclared } from './declared/find-declared';
import type { RepositoryLayout } from './layout/layout';
import type { Made, TargetOutput } from './output/output';
import type { Found, Setting, Target, TargetKind } from './target';
/** The targets of one state of a repository. Those that Flux or Argo CD objects declare take builds to find. */
export class TargetIndex {
  /** Those that the folders themselves show. */
  readonly folders: readonly Target[];
  #declared: Promise<Declared> | undefined;

  private constructor(
    readonly builder: Builder,
    readonly layout: RepositoryLayout,
    readonly setting: Setting,
  ) {
    const isOurs = ({ path }: Found): boolean => isAtOrInside(path, setting.directory);
    this.folders = builder
      .find(layout)
      .flatMap(({ kind, found }) => (isOurs(found) ? this.targetAt(kind, found) : []))
      .sort(byName);
  }

  static async of(builder: Builder, snapshot: Snapshot, setting: Setting): Promise<TargetIndex> {
    return new TargetIndex(builder, await builder.layoutOf(snapshot), setting);
  }

  /** The same repository after some edits, by paths from its root. */
  with(changes: FileChanges): Promise<TargetIndex> {
    return TargetIndex.of(this.builder, withChanges(this.layout.snapshot, changes), this.setting);
  }

  declared(): Promise<Declared> {
    this.#declared ??= findDeclared(this);
    this.#declared.catch(() => {
      this.#declared = undefined;
    });
    return this.#declared;
  }

  async all(): Promise<Target[]> {
    return withDeclared(this.folders, await this.declared());
  }

  async find(name: string): Promise<Target | undefined> {
    const isMeant = (target: Target): boolean => target.name === name;
    return this.folders.find(isMeant) ?? (await this.declared()).targets.find(isMeant);
  }

  targetAt(kind: TargetKind, found: Found): Target {
    const { layout, setting } = this;
    const { path, valuesFile, inputs } = found;
    const { snapshot, tree } = layout;
    const digest = once(() => digestOfInputs(snapshot, inputs, [kind.name, path, valuesFile ?? '']));
    // Another target may hold the rest of the folder.
    const read = (folder: string): Promise<Files> => loadFiles(snapshot, pathsWithin(inputs, folder), folder);
    const make = async (): Promise<Made> => {
      const built = await kind.build({ tree, read }, path, {
        ...setting.fetching,
        valuesFile,
        standsAlone: kind.name === 'manifests',
      });
      return {
        text: await built.text(),
        again: await built.again?.(),
        remotes: built.remotes,
        releases: built.releases,
      };
    };
    const name = (path || '.') + (valuesFile === undefined ? '' : `#${valuesFile}`);
    const render: Target['render'] = (release) => this.builder.kustomize.helm.render(release);
    return { ...found, name, kind: kind.name, digest, render, build: () => this.outputOf(digest(), inputs, make) };
  }

  /** Whoever may not read an input gets no output, even if it is in the cache. */
  async outputOf(digest: string, inputs: readonly string[], make: () => Promise<Made>): Promise<TargetOutput> {
    const { builder, layout, setting } = this;
    try {
      await setting.checkInputs?.(inputs, layout.snapshot);
    } catch (error) {
      return builder.outputs.of(randomUUID(), undefined, () => Promise.reject(error));
    }
    if (setting.fetching.refresh) builder.outputs.forget(digest);
    return builder.outputs.of(digest, setting.audience, make);
  }
}

export function withDeclared(folders: readonly Target[], { targets, replaced }: Declared): Target[] {
  return [...folders.filter(({ name }) => !replaced.has(name)), ...targets].sort(byName);
}

export function digestOfInputs(snapshot: Snapshot, inputs: readonly string[], more: readonly string[]): string {
  return digestOf([
    ...more,
    inputs.map((path) => `${path}\0${snapshot.get(path)?.mode}${snapshot.get(path)?.id}`).join('\0'),
  ]);
}

function byName(a: Target, b: Target): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}
