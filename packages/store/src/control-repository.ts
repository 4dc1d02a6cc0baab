import { randomUUID } from 'node:crypto';
import { type Files, lengthFault, sameFiles, VerandaError } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import { plainMessage } from './git/messages';
import type { Mirror } from './git/mirror';
import type { Plan } from './git/plan';
import { HEADS, type Refs } from './git/refs';
import { View } from './git/view';
import { checkBranchName } from './git-store/layout';
import { checkFiles } from './limits';
import type { Actor } from './package-store';

/** One step in the history of a control repository's branch. */
export interface ControlCommit {
  readonly parents: readonly string[];
  /** Its author, and its committer. */
  readonly by: readonly Actor[];
  files(): Promise<Files>;
  /** The commits that it merges. */
  merged(): Promise<string[]>;
}

/** The files of one branch, which several replicas may change at once. The first update creates the branch. */
export interface ControlRepository {
  /** The files as last seen. Contacts the remote only if it has never been read. */
  read(): Promise<Files>;
  refresh(): Promise<void>;
  /** The id of the commit that `read` shows. Undefined while there is no such branch. */
  tip(): Promise<string | undefined>;
  commit(id: string): Promise<ControlCommit>;
  /** Whether the last commit that changed a file is one of `update`'s, and not one that was made with git. */
  isOwnWrite(path: string): Promise<boolean>;
  /** Calls back whenever `read` has changed. Returns the function that stops it. */
  watch(listener: () => void): () => void;
  /** Commits and pushes what `change` returns. If another writer was faster, `change` runs again on their files. */
  update(actor: Actor, message: string, change: (files: Files) => Files): Promise<Files>;
  /** Another branch of the same remote. Its first update starts from this one. */
  branchOff(name: string): ControlBranch;
}

/** Holds changes that wait for a pull request. */
export interface ControlBranch extends Pick<ControlRepository, 'tip' | 'update'> {
  remove(): Promise<void>;
}

const TRAILER = '\nVeranda-Write: ';

// Readers tell a change by identity, so a branch that does not exist yet must always read as the same value.
const NO_FILES: Files = new Map();

/** An object is stored under its name, which Kubernetes lets be longer than a file's. */
function checkNewNames(files: Files, before: Files): void {
  for (const path of files.keys()) {
    const fault = before.has(path) ? undefined : lengthFault(path);
    if (fault) throw new VerandaError('invalid', 'bad-name', `This would be stored as ${path}, which ${fault}.`);
  }
}

export function openControlRepository(mirror: Mirror, branch: string): ControlRepository {
  const { clone } = mirror;
  const ref = HEADS + branch;
  // Much is worked out from each state, and stays in memory for as long as its files do.
  const [latest, past] = [new LRUCache<string, Files>({ max: 2 }), new LRUCache<string, Files>({ max: 2 })];
  const filesAt = async (tip: string | undefined): Promise<Files> =>
    tip === undefined ? NO_FILES : clone.files((await clone.objects.commit(tip)).tree, latest);
  const ownWrites = new LRUCache<string, boolean>({ max: 100 });
  const view = new View(mirror, (refs) => filesAt(refs.get(ref)), sameFiles);

  const update =
    (name: string): ControlRepository['update'] =>
    async (author, text, change) => {
      checkBranchName(name);
      const witness = HEADS + name;
      // Without it, the same change by two replicas in one second is one commit, and both believe that they made it.
      const message = `${plainMessage(text)}${TRAILER}${randomUUID()}\n`;
      const plan = async (refs: Refs): Promise<Plan<Files>> => {
        const tip = refs.get(witness) ?? refs.get(ref);
        const before = await filesAt(tip);
        const files = change(new Map(before));
        checkFiles(files);
        checkNewNames(files, before);
        const commit = { parents: tip ? [tip] : [], author, message, replace: { path: '', content: files } };
        return { updates: new Map(sameFiles(before, files) ? [] : [[witness, commit]]), witness, result: files };
      };
      return (await mirror.writes.add('', plan, { isSelfContained: name === branch })).result;
    };

  return {
    read: () => view.current(),
    refresh: () => view.refresh(),
    tip: async () => (await mirror.refs()).get(ref),
    async commit(id): Promise<ControlCommit> {
      const { parents, author, committer, tree } = await mirror.read(() => clone.objects.commit(id));
      return {
        parents,
        by: [author, committer],
        files: () => mirror.read(async () => latest.peek(tree) ?? clone.files(tree, past)),
        merged: async () =>
          parents.length > 1 ? mirror.read(() => clone.revList(...parents.slice(1), `^${parents[0]}`, '--')) : [],
      };
    },
    async isOwnWrite(path): Promise<boolean> {
      const tip = (await mirror.refs()).get(ref);
      const isOwn = async (): Promise<boolean> => {
        const [last] = tip ? await clone.revList('--max-count=1', tip, '--', path) : [];
        return last !== undefined && (await clone.objects.commit(last)).message.includes(TRAILER);
      };
      const answer = ownWrites.get(`${tip} ${path}`) ?? (await mirror.read(isOwn));
      ownWrites.set(`${tip} ${path}`, answer);
      return answer;
    },
    watch: (listener) => view.watch(listener),
    async update(author, text, change): Promise<Files> {
      const files = await update(branch)(author, text, change);
      await view.current();
      return files;
    },
    branchOff: (name) => ({
      tip: async () => (await mirror.refs()).get(HEADS + name),
      update: update(name),
      async remove(): Promise<void> {
        const witness = HEADS + name;
        await mirror.writes.add('', async (refs) => ({
          updates: new Map(refs.has(witness) ? [[witness, null]] : []),
          witness,
          result: undefined,
        }));
      },
    }),
  };
}
