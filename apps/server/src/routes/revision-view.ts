import type * as api from '@veranda/api';
import {
  hasConflictGate,
  latestOf,
  type Revision,
  rememberedUntilChange,
  type Services,
  upstreamStatus,
} from '@veranda/workflow';

export function linkTo(revision: Revision): api.RevisionLink {
  const { package: name, workspace, revision: number, lifecycle } = revision.stored;
  return {
    id: revision.id,
    repository: revision.repository.settings.name,
    package: name,
    workspace,
    revision: number,
    lifecycle,
  };
}

const views = rememberedUntilChange<Promise<api.Revision>>();

export function revisionView(services: Services, revision: Revision): Promise<api.Revision> {
  return views(services.catalog, revision, () => describe(services, revision));
}

async function describe(services: Services, revision: Revision): Promise<api.Revision> {
  const { stored, kptfile, upstreamLock } = revision;
  const { current, newer } = await upstreamStatus(services, revision);
  // A spread followed by so many fields costs more than all else that a list does.
  return Object.assign(linkTo(revision), {
    version: stored.version,
    onBranch: stored.onBranch,
    latest: latestOf(revision.siblings)?.id === revision.id,
    description: kptfile.info?.description ?? '',
    hasConflicts: hasConflictGate(kptfile),
    updatedBy: stored.updatedBy,
    updatedAt: stored.updatedAt,
    upstream: upstreamLock
      ? {
          repo: upstreamLock.repo,
          directory: upstreamLock.directory,
          ref: upstreamLock.ref,
          commit: upstreamLock.commit,
          strategy: kptfile.upstream?.updateStrategy ?? 'resource-merge',
          current: current ? linkTo(current) : null,
          newer: newer ? linkTo(newer) : null,
        }
      : null,
  });
}
