import { joinPaths } from '@veranda/krm';
import { type GitLock, isUnpublished, type Origin, sameRemote, wrongLifecycle } from '@veranda/store';
import { latestAmong } from './baseline';
import { type Entry, lockOf, numberOf } from './entries';
import type { PackageRevision } from './objects';
import type { RevisionList } from './revision-list';

type Metadata = Pick<PackageRevision['metadata'], 'labels' | 'annotations' | 'ownerReferences'>;

const NOT_INHERITED = ['kpt.dev/latest-revision', 'kubectl.kubernetes.io/last-applied-configuration'];

/**
 * The tasks with which Porch could begin a draft, best first. The files are replaced in any case, but porchctl finds a
 * package's upstream by the last clone or upgrade task. It can follow only a task that names one of Porch's revisions.
 */
export function tasksFor(origin: Origin, source: Entry | undefined, lists: readonly RevisionList[]): object[] {
  if (!source) {
    const upstreamRef = origin.type === 'clone' ? referenceTo(origin.upstream, lists) : undefined;
    const init = { type: 'init', init: {} };
    return upstreamRef ? [{ type: 'clone', clone: { upstreamRef: { upstreamRef } } }, init] : [init];
  }
  const local = { name: source.object.metadata.name };
  const edit = { type: 'edit', edit: { sourceRef: local } };
  const newUpstreamRef = origin.type === 'upgrade' ? referenceTo(origin.newUpstream, lists) : undefined;
  if (origin.type !== 'upgrade' || !newUpstreamRef) return [edit];
  const upgrade = (oldUpstreamRef: object): object => ({
    type: 'upgrade',
    upgrade: { oldUpstreamRef, newUpstreamRef, localPackageRevisionRef: local, strategy: origin.strategy },
  });
  // With one upstream on both sides Porch has nothing to merge, and still records the new one.
  const old = origin.oldUpstream && referenceTo(origin.oldUpstream, lists);
  return [...(old ? [upgrade(old)] : []), upgrade(newUpstreamRef), edit];
}

/** Porch copies only what is published, and no longer the branch. */
export function sourceFor(siblings: readonly Entry[], source: Entry): Entry {
  const published = source.revision.revision > 0 ? source : (latestAmong(siblings) ?? source);
  if (!isUnpublished(published.revision)) return published;
  throw wrongLifecycle(source.revision, 'Porch allows a second revision only once the first is published');
}

/**
 * What a variant's controller puts on the revisions of its package. It overlooks one that it does not own, so its next
 * draft would lack that one's edits. A variant that has moved elsewhere leaves its revisions proposed for deletion.
 */
export function ownershipAmong(siblings: readonly Entry[]): Metadata {
  const owned = siblings
    .filter(({ revision, object }) => revision.lifecycle !== 'DeletionProposed' && variantsOf(object).length > 0)
    .sort((a, b) => b.revision.revision - a.revision.revision)[0]?.object;
  if (!owned) return {};
  const inherited = (values: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(values).filter(([key]) => !NOT_INHERITED.includes(key)));
  const { labels, annotations } = owned.metadata;
  return { ownerReferences: variantsOf(owned), labels: inherited(labels), annotations: inherited(annotations) };
}

/** For a draft that another client began. */
export function withOwner(draft: PackageRevision, siblings: readonly Entry[]): PackageRevision {
  const { ownerReferences } = ownershipAmong(siblings);
  if (!ownerReferences || draft.metadata.ownerReferences?.length) return draft;
  return { ...draft, metadata: { ...draft.metadata, ownerReferences } };
}

function variantsOf({ metadata }: PackageRevision): NonNullable<Metadata['ownerReferences']> {
  return metadata.ownerReferences?.filter(({ kind }) => kind === 'PackageVariant') ?? [];
}

/** For a lock on the branch, a numbered revision of that commit is better: it does not move. */
function referenceTo(lock: GitLock, lists: readonly RevisionList[]): { name: string } | undefined {
  const directory = joinPaths(lock.directory);
  const [best] = lists
    .filter(({ repository }) => sameRemote(repository.url, lock.repo))
    .flatMap(({ repository, items }) =>
      [...items.values()].filter((object) => {
        const own = lockOf(repository, object);
        // Porch leaves the Repository's directory out of its own locks.
        if (![joinPaths(own.directory), object.spec.packageName].includes(directory)) return false;
        return own.commit && lock.commit ? own.commit === lock.commit : own.ref === lock.ref;
      }),
    )
    .sort((a, b) => numberOf(b) - numberOf(a));
  return best && { name: best.metadata.name };
}
