import { type Files, isError, readPackage, sameFile } from '@veranda/krm';
import type { Actor, ControlCommit, ControlRepository } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { addressOf } from '../objects/specs';
import { readDesiredState, type Variant } from './desired-state';

/** A commit of the control repository that changed what is asked of a package. */
export interface VariantChange {
  /** As the commit left it. Undefined if it was deleted, or could not be read. */
  readonly variant: Variant | undefined;
  /** As the commit found it. */
  readonly before: Variant | undefined;
  readonly by: readonly Actor[];
  /** Whether the package had no variant before. */
  readonly isFirst: boolean;
}

/** What a commit changed against its first parent. */
interface Delta {
  readonly commit: ControlCommit;
  /** By the address of their package. */
  readonly variants: ReadonlyMap<string, { readonly before?: Variant; readonly after?: Variant }>;
  readonly files: ReadonlySet<string>;
  /** The files that may have yielded too few variants before it, because of a fault. */
  readonly brokenBefore: ReadonlySet<string>;
}

/**
 * Who changed a package's variant, by any way: its own object, its set, a source that it injects, or a label that a set
 * selects. The commits tell, so a plain push counts like a change made here.
 */
export class VariantHistory {
  /** All sites of a rollout ask about the same commits. */
  private readonly deltas = new LRUCache<string, Delta>({
    maxSize: 50_000,
    sizeCalculation: ({ variants, files }) => 1 + variants.size + files.size,
    fetchMethod: (id) => this.compare(id),
    ignoreFetchAbort: true,
  });

  constructor(private readonly control: ControlRepository) {}

  /** Newest first. */
  async *changesOf(address: string): AsyncGenerator<VariantChange> {
    // Another replica may have made the draft from a commit that this one has not seen.
    await this.control.refresh();
    let brokenFile: string | undefined;
    for (let id = await this.control.tip(); id !== undefined; ) {
      const delta = await this.deltas.forceFetch(id);
      id = delta.commit.parents[0];
      const { before, after } = delta.variants.get(address) ?? {};
      // While its file is broken there is no variant to compare, so every edit of that file counts.
      const file = (after ?? before)?.object.file ?? (delta.files.has(brokenFile ?? '') ? brokenFile : undefined);
      if (file === undefined) continue;
      brokenFile = !before && delta.brokenBefore.has(file) ? file : undefined;
      yield { variant: after, before, by: await this.authorsOf(delta, address), isFirst: !before && !brokenFile };
    }
  }

  /** Who merges a branch is no author of a change that it brings, unless the merge altered that. */
  private async authorsOf({ commit, variants }: Delta, address: string): Promise<readonly Actor[]> {
    const merged: Delta[] = [];
    for (const id of await commit.merged()) merged.push(await this.deltas.forceFetch(id));
    const own = merged.filter((delta) => delta.variants.has(address));
    const digest = variants.get(address)?.after?.digest;
    const isTaken = own.some((delta) => delta.variants.get(address)?.after?.digest === digest);
    return (isTaken ? own.map((delta) => delta.commit) : [commit, ...merged.map((delta) => delta.commit)]).flatMap(
      ({ by }) => by,
    );
  }

  private async compare(id: string): Promise<Delta> {
    const commit = await this.control.commit(id);
    const [parent] = commit.parents;
    const before: Files = parent === undefined ? new Map() : await (await this.control.commit(parent)).files();
    const after = await commit.files();
    const [old, next] = [byAddress(before), byAddress(after)];
    const changed = keysOf(old, next).filter((address) => {
      const [a, b] = [old.get(address), next.get(address)];
      return a?.digest !== b?.digest || a?.name !== b?.name;
    });
    return {
      commit,
      variants: new Map(changed.map((address) => [address, { before: old.get(address), after: next.get(address) }])),
      files: new Set(keysOf(before, after).filter((path) => !sameFile(before.get(path), after.get(path)))),
      brokenBefore: brokenIn(before),
    };
  }
}

function byAddress(files: Files): Map<string, Variant> {
  const { variants } = readDesiredState(files);
  return new Map([...variants.values()].map((variant) => [addressOf(variant.spec.downstream), variant]));
}

function keysOf(...maps: ReadonlyMap<string, unknown>[]): string[] {
  return [...new Set(maps.flatMap((map) => [...map.keys()]))];
}

function brokenIn(files: Files): Set<string> {
  const problems = [...readPackage(files).problems, ...[...readDesiredState(files).problemsOf.values()].flat()];
  return new Set(problems.filter(isError).map(({ file }) => file));
}
