import { basename } from 'node:path';
import { type Files, foldersAbove, sameFiles } from '@veranda/krm';
import type { NewCommit } from '../git/fast-import';
import { type Annotation, formatMessage, type Note } from '../git/messages';
import { HEADS } from '../git/refs';
import type { NewDraft, Origin, RevisionKey, Save, Write } from '../package-store';
import { revisionName } from '../revision-name';
import { checkNewPackage, workspaceTaken, wrongLifecycle } from '../rules';
import { readMark } from './baseline';
import type { Change, Situation } from './change';
import { checkBranchName, type GitRepository, pathOf, refOf } from './layout';
import type { Entry } from './listing';
import { checkNewWorkspace, checkRoom, targetOf } from './rules';

const VERBS = { init: 'Create', edit: 'Start', clone: 'Clone', upgrade: 'Upgrade' } as const;

export async function createDraft({ clone, repository, listing }: Situation, draft: NewDraft): Promise<Change> {
  const { key, files, origin, actor } = draft;
  const path = pathOf(repository, key.package);
  const isNew = !('source' in origin);
  if (isNew) checkNewPackage(listing.packages, key.package);
  else listing.get({ package: key.package, workspace: origin.source.workspace });
  checkNewWorkspace(repository, listing, key);
  checkBranchName(repository.branch);
  await checkRoom(clone.objects, listing.tip, path, isNew);

  const start = listing.tip ?? { parents: [], author: actor, message: `Start ${repository.branch}\n` };
  const subject = `${VERBS[origin.type]} ${path} in ${key.workspace}`;
  const note = { action: 'created', seen: listing.numbered(key.package).at(-1)?.revision.revision ?? 0 };
  const annotation = { package: path, workspaceName: key.workspace, revision: '0', task: taskOf(repository, origin) };
  const message = formatMessage({ subject, note, annotation });
  const ref = refOf('Draft', path, key.workspace);
  const commit = { parents: [start], author: actor, message, replace: { path, content: files } };
  return {
    actor,
    action: 'created',
    subject,
    ref,
    updates: [[ref, commit], ...(listing.tip ? [] : [[HEADS + repository.branch, start] as const])],
    // So that `a` and `a/b`, made at the same moment, meet at one ref.
    alsoGuards: isNew ? foldersAbove(path) : [],
  };
}

export async function saveDraft({ clone, listing }: Situation, save: Save): Promise<Change> {
  const entry = targetOf(listing, save);
  if (entry.revision.lifecycle !== 'Draft') throw wrongLifecycle(entry.revision, 'Only a draft can be saved');
  const { files, caughtUpWith } = save;
  const mark = caughtUpWith === undefined ? undefined : await readMark(clone, listing, caughtUpWith);
  const subject = `Save ${entry.path} in ${entry.leaf}`;
  const step = { actor: save.actor, action: 'saved', subject, ref: entry.ref };
  if (!mark && sameFiles(files, await clone.files(entry.tree))) return { ...step, updates: [] };

  const commit = nextCommit(entry, save, subject, { action: 'saved', seen: mark?.seen }, files);
  const parents = [...new Set([...commit.parents, ...(mark ? [mark.commit] : [])])];
  return { ...step, updates: [[entry.ref, { ...commit, parents }]] };
}

/** Proposes a draft, or rejects a proposal. The commit records who did so and why, and changes the version. */
export function moveDraft({ listing }: Situation, entry: Entry, write: Write, to: 'Draft' | 'Proposed'): Change {
  const ref = refOf(to, entry.path, entry.leaf);
  if (listing.refs.has(ref)) throw workspaceTaken({ package: write.key.package, workspace: entry.leaf });
  const [action, verb] = to === 'Proposed' ? (['proposed', 'Propose'] as const) : (['rejected', 'Reject'] as const);
  const subject = `${verb} ${entry.path} in ${entry.leaf}`;
  const commit = nextCommit(entry, write, subject, { action });
  return {
    actor: write.actor,
    action,
    subject,
    ref,
    updates: [
      [ref, commit],
      [entry.ref, null],
    ],
  };
}

function nextCommit(
  { revision, path, leaf }: Entry,
  write: Write,
  subject: string,
  note: Note,
  files?: Files,
): NewCommit {
  const annotation = { package: path, workspaceName: leaf, revision: '0', task: { type: 'render' } };
  return {
    parents: [revision.lock.commit],
    author: write.actor,
    message: formatMessage({ subject, reason: write.message, note, annotation }),
    replace: files && { path, content: files },
  };
}

function taskOf(repository: GitRepository, origin: Origin): Annotation['task'] {
  const named = (key: RevisionKey): { name: string } => ({
    name: revisionName(repository.name ?? basename(repository.url, '.git'), key),
  });
  switch (origin.type) {
    case 'init':
      return { type: 'init', init: { description: origin.description } };
    case 'edit':
      return { type: 'edit', edit: { sourceRef: named(origin.source) } };
    case 'clone': {
      const { repo, ref, directory } = origin.upstream;
      return { type: 'clone', clone: { upstreamRef: { type: 'git', git: { repo, ref, directory } } } };
    }
    case 'upgrade':
      // Porch can name only upstreams that it has registered. The Kptfile's locks record them in any case.
      return { type: 'upgrade', upgrade: { localPackageRevisionRef: named(origin.source), strategy: origin.strategy } };
  }
}
