import { type Files, hasCode, KPTFILE, messageOf, sameFile, sameFiles, textOf, VerandaError } from '@veranda/krm';
import {
  type Baseline,
  type ControlRepository,
  checkFolderNames,
  checkNewPackage,
  checkPackageFiles,
  checkPackageName,
  checkStep,
  checkVersion,
  checkWorkspaceName,
  type HistoryEntry,
  isUnpublished,
  type NewDraft,
  noSuchRevision,
  type PackageStore,
  type RevisionKey,
  type Save,
  type Step,
  type StoredRevision,
  staleDraft,
  titleOf,
  type Write,
  workspaceTaken,
  wrongLifecycle,
} from '@veranda/store';
import { baselineAmong, latestAmong, markOf } from './baseline';
import { ownershipAmong, sourceFor, tasksFor, withOwner } from './beginning';
import { type Entry, entryOf, isBegunByOthers, OTHER_CLIENT, type PorchRepository, versionOf } from './entries';
import { type Difference, Journal } from './journal';
import type { PackageRevision } from './objects';
import type { Content, PorchApi } from './porch-api';
import { PorchView } from './porch-view';
import { checkNoneDropped, checkPushable } from './refusals';
import { Snapshots } from './snapshots';

export interface PorchStoreOptions {
  readonly porch: PorchApi;
  readonly repository: PorchRepository;
  /** A branch for this repository's journal alone. */
  readonly journal: ControlRepository;
  /** A folder for this repository's snapshots alone. */
  readonly cache: string;
  /** The differences that hold after a write, given those before it. */
  track(differences: readonly Difference[], write: Record<'opened' | 'sent' | 'stored', Files>): Promise<Difference[]>;
  /** Porch's words about these files, without the secret values that a function may have quoted. */
  conceal(words: string, files: Files): Promise<string>;
}

/** A step that Porch has taken, to be recorded. */
interface Taken extends Pick<Step, 'key' | 'actor' | 'message' | 'bases'>, Pick<NewDraft, 'sourceAuthors'> {
  readonly action: HistoryEntry['action'];
  /** As Porch answered, or as it was before its files were pushed. */
  readonly object: PackageRevision;
  /** Undefined if Porch rendered the files and could then not be read. */
  readonly content: Content | undefined;
  /** The files before the step, and those that Porch was to keep. */
  readonly opened: Files;
  readonly sent: Files;
  readonly before?: Entry;
  /** The mark of what was published, if the step took that in. */
  readonly began?: string;
}

const LIFECYCLES = ['Published', 'DeletionProposed', 'Proposed', 'Draft'] as const;
const ACTIONS = { Draft: 'rejected', Proposed: 'proposed', Published: 'approved' } as const;

/** The revisions of one of Porch's Repositories. See docs/clusters.md. */
export class PorchStore implements PackageStore {
  readonly #porch: PorchApi;
  readonly #repository: PorchRepository;
  readonly #journal: Journal;
  readonly #snapshots: Snapshots;
  readonly #view: PorchView;
  readonly #track: PorchStoreOptions['track'];
  readonly #conceal: PorchStoreOptions['conceal'];

  constructor({ porch, repository, journal, cache, track, conceal }: PorchStoreOptions) {
    this.#track = track;
    this.#conceal = conceal;
    this.#porch = porch;
    this.#repository = repository;
    this.#journal = new Journal(journal);
    this.#snapshots = new Snapshots(cache);
    this.#view = new PorchView(porch.revisions, repository, this.#journal);
  }

  async list(): Promise<readonly StoredRevision[]> {
    await this.#view.load();
    return this.#view.revisions;
  }

  refresh(): Promise<void> {
    return this.#view.refresh();
  }

  watch(listener: () => void): () => void {
    return this.#view.watch(listener);
  }

  async readFiles(key: RevisionKey, version?: string): Promise<Files> {
    return this.#filesOf(find(await this.#siblings(key), key), version);
  }

  async filesAtCommit(key: RevisionKey, commit: string): Promise<Files | undefined> {
    const same = (await this.#siblings(key)).find(({ revision }) => revision.lock.commit === commit);
    if (same) return this.#filesOf(same);
    const seen = await Promise.all(LIFECYCLES.map((it) => this.#snapshots.get(key, versionOf(commit, it))));
    return seen.find(Boolean);
  }

  async history(key: RevisionKey, file?: string): Promise<readonly HistoryEntry[]> {
    const entry = find(await this.#siblings(key), key);
    const steps = await this.#stepsOf(entry);
    if (file === undefined) return steps;
    const states = await Promise.all(
      steps.map(({ version }, at) => (at === 0 ? this.#filesOf(entry) : this.#snapshots.get(key, version))),
    );
    const known = steps.flatMap((step, at) => (states[at] ? [{ step, file: states[at].get(file) }] : []));
    return known.filter((it, at) => !sameFile(it.file, known[at + 1]?.file)).map(({ step }) => step);
  }

  async baseline(key: RevisionKey): Promise<Baseline> {
    const siblings = await this.#siblings(key);
    const draft = find(siblings, key);
    if (!isUnpublished(draft.revision))
      throw wrongLifecycle(draft.revision, 'Only drafts and proposals can fall behind');
    return this.#baselineOf(siblings, draft);
  }

  /** Porch's API reaches nothing outside a package. */
  async outsideChanges(): Promise<readonly string[]> {
    return [];
  }

  setAside(write: Write): Promise<StoredRevision> {
    return this.#change(write, async ({ revision }) => revision);
  }

  /** Porch's API shows no commits, so this is the revision before. */
  async heldBefore(key: RevisionKey): Promise<Files | undefined> {
    const siblings = await this.#siblings(key);
    const { revision } = find(siblings, key);
    if (isUnpublished(revision)) throw wrongLifecycle(revision, 'It has not reached the branch');
    const before = latestAmong(
      siblings.filter((it) => revision.revision < 0 || it.revision.revision < revision.revision),
    );
    return before && this.#filesOf(before);
  }

  /** Porch keeps no note of who asked. */
  async deletionRequest(): Promise<undefined> {
    return undefined;
  }

  /** Where Porch's own renders have changed a revision's data, and nobody has edited it since. */
  async differences(key: RevisionKey): Promise<readonly Difference[]> {
    return this.#differencesOf(find(await this.#siblings(key), key));
  }

  /** The revision that Porch merged a new upstream into, if that is how this one began. */
  async upgradedFrom(key: RevisionKey): Promise<RevisionKey | undefined> {
    const siblings = await this.#siblings(key);
    const entry = find(siblings, key);
    const name = isBegunByOthers(entry) && entry.object.spec.tasks?.[0]?.upgrade?.localPackageRevisionRef?.name;
    return siblings.find(({ object }) => object.metadata.name === name)?.revision;
  }

  /** Veranda has cloned or merged already, so Porch begins the draft, and is then given the files. */
  async create({ key, files, origin, actor, message, sourceAuthors }: NewDraft): Promise<StoredRevision> {
    const isNew = !('source' in origin);
    if (isNew) checkPackageName(key.package);
    checkWorkspaceName(key.workspace);
    checkFolderNames(isNew ? `${key.package}/${key.workspace}` : key.workspace);
    checkPackageFiles(files);
    checkPushable(files);
    return this.#view.hold(key.package, async () => {
      const siblings = await this.#view.fresh(key.package);
      const packages = [...this.#view.entries, ...siblings].map(({ revision }) => revision.package);
      // Porch's own checks miss names with slashes.
      if (isNew) checkNewPackage(packages, key.package);
      const workspaces = [this.#repository.branch, ...siblings.map(({ revision }) => revision.workspace)];
      if (workspaces.includes(key.workspace)) throw workspaceTaken(key);

      const source = isNew ? undefined : sourceFor(siblings, find(siblings, origin.source));
      const tasks = tasksFor(origin, source, this.#porch.revisions.lists);
      const beginning = this.#porch.create(this.#repository.name, { key, actor }, tasks, ownershipAmong(siblings));
      const object = await this.#concealing(files, beginning);
      const content = await this.#push({ key, actor }, object, files).catch(async (error: unknown) => {
        // Whoever may not delete leaves the draft as Porch began it, and must still learn why the files were refused.
        const left = await this.#porch.remove({ key, actor }, object).catch(() => object);
        await this.#view.written(object, left ?? undefined);
        throw error;
      });
      await this.#snapshots.forget(key);
      const began = markOf(latestAmong(siblings));
      const outcome = { object, content, opened: files, sent: files };
      return this.#record({ key, actor, message, sourceAuthors, action: 'created', ...outcome, began });
    });
  }

  async save(write: Save): Promise<StoredRevision> {
    const { files, caughtUpWith: began } = write;
    checkPackageFiles(files);
    checkPushable(files);
    return this.#change(write, async (before) => {
      if (before.revision.lifecycle !== 'Draft') throw wrongLifecycle(before.revision, 'Only a draft can be saved');
      const opened = await this.#filesOf(before);
      // Saving again is the one way to have Porch repeat a render that failed.
      const hasFailed = before.steps.at(-1)?.renderFailure !== undefined;
      if (began === undefined && !hasFailed && sameFiles(files, opened)) return before.revision;
      checkNoneDropped(files, opened);
      const { object } = before;
      const outcome = { object, content: await this.#push(write, object, files), opened, sent: files };
      return this.#record({ ...write, action: 'saved', ...outcome, before, began });
    });
  }

  changeLifecycle(write: Step): Promise<StoredRevision> {
    const { key, to } = write;
    return this.#change(write, async (before, siblings) => {
      checkStep(before.revision, to);
      const isApproval = before.revision.lifecycle === 'Proposed' && to === 'Published';
      if (isApproval && (await this.#baselineOf(siblings, before)).stale) throw staleDraft(key);
      if (to === 'DeletionProposed' || !isUnpublished(before.revision)) {
        return this.#revisionAfter(await this.#porch.move(write, before.object, to));
      }
      const opened = await this.#filesOf(before);
      const object = await this.#concealing(opened, this.#porch.move(write, withOwner(before.object, siblings), to));
      const { resourceVersion } = object.metadata;
      // Only proposing renders. A later save by another client would not be this step's result.
      const pulled =
        to === 'Proposed' ? await this.#porch.pull(object).catch(() => undefined) : { resourceVersion, files: opened };
      const content = pulled?.resourceVersion === resourceVersion ? pulled : undefined;
      const action = write.reopens ? 'reopened' : ACTIONS[to];
      return this.#record({ ...write, action, object, content, opened, sent: opened, before });
    });
  }

  remove(write: Write): Promise<void> {
    const { key, actor } = write;
    return this.#change(write, async ({ revision, object }) => {
      if (revision.lifecycle === 'Published') throw wrongLifecycle(revision, 'Propose its deletion first');
      await this.#porch.remove(write, object);
      await Promise.all([this.#journal.write(key, actor, undefined), this.#snapshots.forget(key)]);
      await this.#view.written(object, undefined);
    });
  }

  async close(): Promise<void> {
    this.#view.close();
  }

  #change<T>({ key, version }: Write, write: (entry: Entry, siblings: Entry[]) => Promise<T>): Promise<T> {
    return this.#view.hold(key.package, async () => {
      const siblings = await this.#view.fresh(key.package);
      const entry = find(siblings, key);
      checkVersion(entry.revision, version);
      return write(entry, siblings).catch(async (error: unknown) => {
        if (hasCode(error, 'stale-version')) await this.#view.fresh(key.package).catch(() => undefined);
        throw error;
      });
    });
  }

  async #push(write: Pick<Write, 'key' | 'actor'>, draft: PackageRevision, files: Files): Promise<Content> {
    const content = await this.#concealing(files, this.#porch.push(write, draft, files));
    return { ...content, renderFailure: content.renderFailure && (await this.#conceal(content.renderFailure, files)) };
  }

  /** A refusal goes on into the records of jobs and the activity, which outlive the files that show what is secret. */
  #concealing<T>(files: Files, request: Promise<T>): Promise<T> {
    return request.catch(async (error: unknown) => {
      if (!(error instanceof VerandaError && error.code === 'porch-refused')) throw error;
      const [message, porch] = await Promise.all([
        this.#conceal(error.message, files),
        this.#conceal(String(error.details.porch), files),
      ]);
      throw new VerandaError(error.kind, error.code, message, { porch });
    });
  }

  async #record(taken: Taken): Promise<StoredRevision> {
    const { key, actor, message = '', action, object, content, opened, sent, before, began, sourceAuthors } = taken;
    const { resourceVersion = object.metadata.resourceVersion, files = sent, renderFailure } = content ?? {};
    const version = versionOf(resourceVersion, object.spec.lifecycle);
    const caughtUp = action === 'saved' && began !== undefined;
    const at = new Date().toISOString();
    const step = { version, action, actor, at, message, caughtUp, renderFailure, sourceAuthors, bases: taken.bases };
    const kptfile = textOf(files.get(KPTFILE)) ?? '';
    const differences = await this.#track(before ? await this.#differencesOf(before) : [], {
      opened,
      sent,
      stored: files,
    });
    if (content) await this.#snapshots.put(key, version, files);
    await this.#journal
      .write(key, actor, {
        steps: [...(before?.steps ?? []), step],
        began: began ?? before?.began,
        kptfile,
        differences,
        unreadSince: content ? undefined : before?.revision.version,
      })
      .catch((error: unknown) => {
        const detail = `Porch has made this change, but the control repository could not record who made it. ${messageOf(error)}`;
        throw new VerandaError('unreachable', 'step-not-recorded', detail);
      });
    return this.#revisionAfter({ ...object, metadata: { ...object.metadata, resourceVersion } });
  }

  /** As this write left it, whatever others have done since. */
  async #revisionAfter(written: PackageRevision): Promise<StoredRevision> {
    const siblings = await this.#view.written(written, written);
    const { revision } = entryOf(this.#repository, written, await this.#journal.read());
    return (
      siblings.find((it) => it.revision.workspace === revision.workspace && it.revision.version === revision.version)
        ?.revision ?? revision
    );
  }

  async #differencesOf(entry: Entry): Promise<readonly Difference[]> {
    const sent = entry.unreadSince && (await this.#snapshots.get(entry.revision, entry.unreadSince));
    if (!sent) return entry.differences;
    return this.#track(entry.differences, { opened: sent, sent, stored: await this.#filesOf(entry) });
  }

  /** Asks Porch before answering that there is no such revision. */
  async #siblings(key: RevisionKey): Promise<readonly Entry[]> {
    await this.#view.load();
    const known = this.#view.entries.filter(({ revision }) => revision.package === key.package);
    return known.some(({ revision }) => revision.workspace === key.workspace) ? known : this.#view.fresh(key.package);
  }

  async #filesOf({ revision, object }: Entry, version = revision.version): Promise<Files> {
    const kept = await this.#snapshots.get(revision, version);
    if (kept) return kept;
    if (version !== revision.version) {
      const message = `Porch keeps only the current files of ${titleOf(revision)}, and this server has not seen its version "${version}".`;
      throw new VerandaError('not-found', 'no-such-version', message);
    }
    // Lists read many revisions, and must not wait for a silent cluster at each one.
    if (this.#view.failure) throw this.#view.failure;
    const { resourceVersion, files } = await this.#porch.pull(object).catch(async (error: unknown) => {
      find(await this.#view.fresh(revision.package), revision);
      throw error;
    });
    const isFixed = !isUnpublished(revision) && !revision.onBranch;
    if (!isFixed && resourceVersion !== object.metadata.resourceVersion) {
      checkVersion(find(await this.#view.fresh(revision.package), revision).revision, version);
    }
    await this.#snapshots.put(revision, version, files);
    return files;
  }

  /** Newest first. Versions that other clients made are known only if someone opened them here. */
  async #stepsOf({ revision, steps }: Entry): Promise<HistoryEntry[]> {
    const seen = isUnpublished(revision) ? await this.#snapshots.versions(revision) : [];
    const others = seen
      .filter(({ version }) => !steps.some((step) => step.version === version))
      .map((it): HistoryEntry => ({ ...it, action: 'saved', actor: OTHER_CLIENT, message: '', caughtUp: false }));
    const earlier = [...steps.slice(0, -1), ...others].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    return [...earlier, ...steps.slice(-1)].reverse();
  }

  async #baselineOf(siblings: readonly Entry[], draft: Entry): Promise<Baseline> {
    const { hasMoved, mark, ...entries } = baselineAmong(siblings, draft);
    const [began, current] = await Promise.all([entries.began, entries.current].map((it) => it && this.#filesOf(it)));
    const isSame = (files: Files | undefined): boolean => !!files && !!current && sameFiles(files, current);
    const stale = hasMoved && !isSame(began) && !isSame(await this.#filesOf(draft));
    return { began, current, stale, mark };
  }
}

function find(siblings: readonly Entry[], key: RevisionKey): Entry {
  const entry = siblings.find(({ revision }) => revision.workspace === key.workspace);
  if (!entry) throw noSuchRevision(key);
  return entry;
}
