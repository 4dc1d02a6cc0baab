import { type Files, filesFromTexts } from '@veranda/krm';
import type { Actor, Lifecycle, PackageStore, StoredRevision, Write } from '../package-store';

export const AUTHOR: Actor = { name: 'Site team', email: 'site@example.com' };
export const APPROVER: Actor = { name: 'Platform team', email: 'platform@example.com' };
export const KPTFILE = 'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: web\n';

/** A small package whose `notes.txt` holds the text. */
export function packageWith(notes: string): Files {
  return filesFromTexts({ Kptfile: KPTFILE, 'notes.txt': notes });
}

export function writeTo(revision: StoredRevision, actor: Actor = AUTHOR): Write {
  return { key: { package: revision.package, workspace: revision.workspace }, version: revision.version, actor };
}

/** A draft of a new package, or of one that is published. */
export async function draft(
  store: PackageStore,
  name: string,
  workspace: string,
  files: Files = packageWith(workspace),
): Promise<StoredRevision> {
  const published = (await store.list()).filter((it) => it.package === name && it.revision !== 0);
  const source = published.find((it) => it.onBranch && it.tree) ?? published.at(-1);
  const origin = source ? ({ type: 'edit', source } as const) : ({ type: 'init' } as const);
  return store.create({ key: { package: name, workspace }, files, origin, actor: AUTHOR });
}

export function move(store: PackageStore, revision: StoredRevision, to: Lifecycle): Promise<StoredRevision> {
  return store.changeLifecycle({ ...writeTo(revision, to === 'Proposed' ? AUTHOR : APPROVER), to });
}

export async function propose(...args: Parameters<typeof draft>): Promise<StoredRevision> {
  return move(args[0], await draft(...args), 'Proposed');
}

export async function publish(...args: Parameters<typeof draft>): Promise<StoredRevision> {
  return move(args[0], await propose(...args), 'Published');
}

export async function unpublish(store: PackageStore, revision: StoredRevision): Promise<void> {
  await store.remove(writeTo(await move(store, revision, 'DeletionProposed'), APPROVER));
}

/** One line for each revision, such as `web first 1 Published`. */
export async function summary(store: PackageStore): Promise<string[]> {
  return (await store.list()).map((it) => `${it.package} ${it.workspace} ${it.revision} ${it.lifecycle}`).sort();
}

/** `done`, or the code of the error. */
export function outcome(work: Promise<unknown>): Promise<string> {
  return work.then(
    () => 'done',
    (error: { code?: string }) => error.code ?? String(error),
  );
}
