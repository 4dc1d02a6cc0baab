import { type Files, VerandaError } from '@veranda/krm';
import {
  type Actor,
  type Clock,
  checkParsable,
  type GitLock,
  type Origin,
  type RevisionKey,
  ROOT_PACKAGE,
  revisionName,
} from '@veranda/store';
import { type Logger, logAs } from '../../basics/dependencies';
import { retryLostRace } from '../../basics/replicas';
import type { CatalogDeps } from '../../catalog/catalog';
import { readContent } from '../../catalog/content';
import type { Repository } from '../../catalog/repository';
import { type Revision, requireKpt, startOf } from '../../catalog/revision';
import { refuseRollBackName } from '../../catalog/roll-backs';
import { clonedFiles, newPackageFiles } from '../../files/package-files';
import { withPinnedBases } from '../../files/pinned-bases';
import { checkPortable } from '../../files/portable-files';
import { type DraftContent, withMerge } from '../../merging/conflicts';
import { withNotices } from '../../merging/merge-notices';
import type { Comments } from '../../records/comments';
import type { MergeDeps } from '../merges/merge-deps';
import { planUpgrade, refuseIfRefused, type UpgradeTarget } from '../merges/upgrade';
import { checkNewUpstream } from '../saving/guarded-lock';
import { withPushedEdits } from '../saving/pushed-edits';
import { storedForm } from '../saving/save-content';
import { markedFor } from '../saving/write-marks';
import { fetchImport } from './importing';
import { uploadedPackage } from './replace-files';
import { type SourceAuthorDeps, sourceAuthorsOf } from './source-authors';

export type DraftSource =
  | { readonly type: 'init'; readonly description?: string }
  | { readonly type: 'copy'; readonly from: string }
  | { readonly type: 'clone'; readonly from: string }
  | { readonly type: 'import'; readonly address: string }
  | { readonly type: 'upload'; readonly files: Files }
  | ({ readonly type: 'upgrade'; readonly from: string } & UpgradeTarget);

export interface DraftRequest {
  readonly repository: string;
  readonly package: string;
  readonly workspace: string;
  readonly source: DraftSource;
}

interface Beginning {
  readonly content: DraftContent;
  readonly origin: Origin;
  /** For the plain package. */
  readonly paths?: readonly string[] | undefined;
}

export interface DraftDeps extends MergeDeps, SourceAuthorDeps {
  readonly comments: Comments;
  readonly clock: Clock;
  readonly log: Logger;
}

const MOST_ATTEMPTS = 5;

/** Everything is worked out before the one write, so a failure leaves nothing behind. */
export async function createDraft(deps: DraftDeps, request: DraftRequest, actor: Actor): Promise<Revision> {
  refuseRollBackName(request.workspace);
  const repository = await deps.catalog.repository(request.repository);
  const key = { package: request.package, workspace: request.workspace };
  const write = async (): Promise<Revision> => {
    const beginning = await begin(deps, repository, request);
    if (request.source.type === 'upload') await checkNewUpstream(deps, beginning.content.files);
    return startDraft(deps, repository, { ...beginning, key, actor });
  };
  return retryLostRace(MOST_ATTEMPTS, async () => ({ repository }), write, ['stale-version', 'no-such-version']);
}

interface Start extends Beginning {
  readonly key: RevisionKey;
  readonly actor: Actor;
  readonly message?: string;
  /** Another draft whose change it takes in. */
  readonly borrowsFrom?: Revision | undefined;
}

/** Writes a new draft. The store refuses it if the source in `origin` is not what the branch holds. */
export async function startDraft(
  deps: DraftDeps,
  repository: Repository,
  { key, content, origin, paths, actor, message: words, borrowsFrom }: Start,
): Promise<Revision> {
  const id = revisionName(repository.settings.name, key);
  const source = 'source' in origin && repository.find(revisionName(repository.settings.name, origin.source));
  const authors = await sourceAuthorsOf(deps, repository, origin, borrowsFrom);
  const sourceAuthors = authors.length > 0 ? authors : undefined;
  const rendered = await storedForm(deps, id, source ? await withPushedEdits(deps, source, content) : content);
  const files = await markedFor(deps, repository, rendered);
  const message = withNotices(words, content.notices);
  const draft = await repository.write((store) =>
    store.create({ key, files, paths, origin, actor, message, sourceAuthors }),
  );
  // An earlier draft of this name may have been deleted with git, which left its records behind.
  await Promise.all([deps.waivers.forgetRevision(id, actor), deps.comments.forgetRevision(id, actor)]).catch(
    logAs(deps.log, `The records of an earlier ${id} could not be removed`),
  );
  return draft;
}

async function begin(deps: MergeDeps, repository: Repository, request: DraftRequest): Promise<Beginning> {
  const { source } = request;
  const destination = { package: request.package, deployment: repository.settings.deployment };
  const fresh = (files: Files, origin: Origin): Beginning => ({ content: { files, merges: [] }, origin });
  const clone = async (files: Files, upstream: GitLock): Promise<Beginning> => {
    checkParsable(files);
    checkPortable(files, { from: upstream.repo, to: repository.settings.url });
    return fresh(await deps.compute(clonedFiles, files, upstream, destination), { type: 'clone', upstream });
  };

  switch (source.type) {
    case 'init':
      return fresh(newPackageFiles(destination, source.description ?? ''), source);
    case 'upload':
      return fresh(uploadedPackage(source.files, destination), { type: 'init' });
    case 'import': {
      const { files, lock } = await fetchImport(deps, source.address);
      return clone(withPinnedBases(files, lock), lock);
    }
    case 'clone': {
      const upstream = requireKpt(await deps.catalog.revision(source.from));
      const files = await resolvedFiles(upstream);
      await deps.reader.check(upstream, files);
      return clone(files, upstream.stored.lock);
    }
    case 'copy': {
      // A draft begins where the branch stands now, and not where it was last seen.
      if (repository.plain && request.package === ROOT_PACKAGE) await repository.refresh();
      const from = await predecessor(deps, request, source.from);
      return { ...fresh(await resolvedFiles(from), { type: 'edit', source: from.stored }), paths: await from.paths() };
    }
    case 'upgrade': {
      const from = await predecessor(deps, request, source.from);
      const plan = refuseIfRefused(await planUpgrade(deps, from, source));
      const { strategy, lock: newUpstream } = plan;
      const origin = {
        type: 'upgrade',
        source: from.stored,
        oldUpstream: from.upstreamLock,
        newUpstream,
        strategy,
      } as const;
      return { content: await withMerge(deps, plan.files, [], plan.merge), origin };
    }
  }
}

async function resolvedFiles(revision: Revision): Promise<Files> {
  const { files, merges } = await readContent(revision);
  if (merges.length === 0) return files;
  throw new VerandaError('conflict', 'open-conflicts', `${revision.label} has open conflicts. Resolve them first.`);
}

/** The revision of the same package that a new draft starts from. */
async function predecessor({ catalog }: CatalogDeps, request: DraftRequest, id: string): Promise<Revision> {
  const from = await catalog.revision(id);
  if (from.repository.settings.name !== request.repository || from.stored.package !== request.package) {
    const message = `${from.label} belongs to another package. To start a new package from it, clone it.`;
    throw new VerandaError('invalid', 'other-package', message);
  }
  if (from.stored.isUntrusted) {
    const message = `${from.label} comes from a fork, and a copy would be built with this server's credentials. Review it where it is.`;
    throw new VerandaError('forbidden', 'untrusted', message);
  }
  // The new draft would count as up to date, and so undo what the old one had missed.
  if (!from.isPublished && (await from.baseline()).stale) {
    const message = `Something was published after ${from.label} began. Bring it up to date first.`;
    throw new VerandaError('conflict', 'stale-draft', message);
  }
  return startOf(from);
}
