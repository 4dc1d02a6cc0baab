import type { Revision } from '@veranda/api';
import { git } from '@veranda/testing';
import { expect } from 'vitest';
import type { Client } from '../client';

/** A revision as the remote holds it. */
interface Held {
  readonly package: string;
  readonly workspace: string;
  readonly revision: number;
  readonly lifecycle: string;
  readonly version: string;
}

const REVISION_REF = /^(\w+) refs\/(?:heads\/(drafts|proposed)|tags)\/(.+)\/([^/]+)$/gm;
const PUBLICATION = /^([0-9a-f]{40}) Publish .*\n(?:.*\n)*?kpt:(.*)$/gm;

/** For what a killed server's git, or a poll, has yet to finish. The limit only catches hangs. */
export const PATIENTLY = { timeout: 90_000, interval: 200 };

/** What servers have acknowledged of one remote, and the audit of that remote with plain git. */
export class Ledger {
  private readonly entries: { readonly revision: Revision; readonly file: string | undefined }[] = [];

  constructor(private readonly remote: string) {}

  /** `file` is one that the revision must hold from now on. */
  enter(revision: Revision, file?: string): void {
    this.entries.push({ revision, file });
  }

  /** The remote is sound, and each of the servers comes to list just what it holds, unasked. */
  async audit(...servers: Client[]): Promise<void> {
    await expect.poll(() => this.breaches(), PATIENTLY).toEqual([]);
    for (const api of servers) {
      const differences = async (): Promise<string[]> => {
        const { items } = await api.call('GET /revisions', { query: { limit: 1000 } });
        const listed = items.filter((it) => !it.onBranch && it.repository === this.entries[0]?.revision.repository);
        const [ours, theirs] = [listed.map(describe), this.held(this.publications()).map(describe)];
        return [...ours.filter((it) => !theirs.includes(it)), ...theirs.filter((it) => !ours.includes(it))];
      };
      await expect.poll(differences, PATIENTLY).toEqual([]);
    }
  }

  breaches(): string[] {
    const publications = this.publications();
    const held = this.held(publications);
    return [...this.lostWrites(held), ...this.halfPublished(held, publications), ...misnumbered(publications)];
  }

  private lostWrites(held: readonly Held[]): string[] {
    const read = (...args: string[]): string[] => git(this.remote, ...args).split('\n');
    return held
      .flatMap((now) => {
        const entries = this.entries.filter(({ revision }) => nameOf(revision) === nameOf(now));
        if (entries.length === 0) return [];
        const history = read('rev-list', now.version);
        const files = read('ls-tree', '--name-only', `${now.version}:${now.package}`);
        return entries.filter(({ revision, file }) => {
          const isRenumbered = revision.lifecycle === 'Published' && describe(revision) !== describe(now);
          return isRenumbered || !history.includes(revision.version) || (file && !files.includes(file));
        });
      })
      .concat(this.entries.filter(({ revision }) => !held.some((it) => nameOf(it) === nameOf(revision))))
      .map(({ revision }) => `${describe(revision)} was acknowledged, and is lost`);
  }

  private halfPublished(held: readonly Held[], publications: readonly Held[]): string[] {
    const tagged = held.filter(({ lifecycle }) => lifecycle === 'Published').map(describe);
    const merged = publications.map(describe);
    const latest = [...new Map(publications.map((it) => [it.package, it])).values()];
    const treesAt = (commitOf: (it: Held) => string): string[] =>
      git(this.remote, 'rev-parse', ...latest.map((it) => `${commitOf(it)}:${it.package}`)).split('\n');
    const [onBranch, published] = [treesAt(() => 'main'), treesAt(({ version }) => version)];
    return [
      ...tagged.filter((it) => !merged.includes(it)).map((it) => `${it} is not on the branch`),
      ...merged.filter((it) => !tagged.includes(it)).map((it) => `${it} has no tag`),
      ...latest.filter((_it, at) => onBranch[at] !== published[at]).map((it) => `${describe(it)} was overwritten`),
      ...repeated(held.map(nameOf)).map((name) => `${name} is in two states`),
    ];
  }

  /** By the branch's own history, oldest first. */
  private publications(): Held[] {
    const log = git(this.remote, 'log', '--first-parent', '--reverse', '--format=%H %B', '--branches=mai[n]');
    return [...log.matchAll(PUBLICATION)].map(([, version = '', annotation = '']) => {
      const { package: name, workspaceName, revision } = JSON.parse(annotation);
      return { package: name, workspace: workspaceName, revision: Number(revision), lifecycle: 'Published', version };
    });
  }

  /** By the refs. */
  private held(publications: readonly Held[]): Held[] {
    const refs = git(this.remote, 'for-each-ref', '--format=%(objectname) %(refname)');
    return [...refs.matchAll(REVISION_REF)].map(([, version = '', state, name = '', leaf = '']) => {
      const lifecycle = state === 'drafts' ? 'Draft' : state ? 'Proposed' : 'Published';
      const workspace = state ? leaf : (publications.find((it) => it.version === version)?.workspace ?? leaf);
      return { package: name, workspace, revision: state ? 0 : Number(leaf.slice(1)), lifecycle, version };
    });
  }
}

/** Each package's numbers must run 1, 2, 3 along the branch. */
function misnumbered(publications: readonly Held[]): string[] {
  const highest = new Map<string, number>();
  return publications.flatMap((it) => {
    const due = (highest.get(it.package) ?? 0) + 1;
    highest.set(it.package, due);
    return it.revision === due ? [] : [`${describe(it)} should have been v${due}`];
  });
}

function repeated(names: readonly string[]): string[] {
  return names.filter((name, at) => names.indexOf(name) !== at);
}

function nameOf(revision: Pick<Held, 'package' | 'workspace'>): string {
  return `${revision.package}/${revision.workspace}`;
}

function describe(revision: Held): string {
  return `${nameOf(revision)} (${revision.lifecycle}, v${revision.revision}, ${revision.version})`;
}
