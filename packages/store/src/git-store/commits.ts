import { type Files, fileFromBytes } from '@veranda/krm';
import type { Mirror } from '../git/mirror';
import { HEADS } from '../git/refs';
import type { Snapshot } from '../snapshot';

/** The branches and commits of a remote, as last seen. */
export class Commits {
  constructor(private readonly mirror: Mirror) {}

  async tipOf(branch: string): Promise<string | undefined> {
    return (await this.mirror.refs()).get(HEADS + branch);
  }

  async defaultBranch(): Promise<string> {
    return this.mirror.defaultBranch(await this.mirror.refs());
  }

  /** The id may be shortened, or be that of a tag. Undefined if no such commit has been fetched. */
  async snapshotAt(id: string): Promise<Snapshot | undefined> {
    if (!/^[\da-f]{7,64}$/.test(id)) return undefined;
    return this.mirror.read(async () => {
      const commit = await this.mirror.clone.objects.find(`${id}^{commit}`);
      return commit && this.mirror.snapshotAt(commit.id);
    });
  }

  /** Those of a few files that a commit has, without listing all the others. */
  filesAt(commit: string, paths: readonly string[]): Promise<Files> {
    return this.mirror.read(async () => {
      const found = await Promise.all(paths.map((path) => this.mirror.clone.objects.find(`${commit}:${path}`)));
      return new Map(
        paths.flatMap((path, at) => (found[at]?.type === 'blob' ? [[path, fileFromBytes(found[at].content)]] : [])),
      );
    });
  }

  /** The commits of a branch's own line that change something at `paths`, newest first, back to `since` without it. */
  changing(tip: string, paths: readonly string[], since?: string): Promise<string[]> {
    const range = [tip, ...(since ? [`^${since}`] : [])];
    if (!range.every((id) => /^\^?[\da-f]{40,64}$/.test(id))) return Promise.resolve([]);
    const within = paths.includes('') ? [] : paths;
    return this.mirror.read(() => this.mirror.clone.revList('--first-parent', ...range, '--', ...within));
  }

  mergeBase(a: string, b: string): Promise<string | undefined> {
    return this.mirror.read(() => this.mirror.clone.mergeBase(a, b));
  }
}
