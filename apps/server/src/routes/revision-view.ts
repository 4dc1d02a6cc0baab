import type * as api from '@veranda/api';
import {
  currentOf,
  isOffBranch,
  latestOf,
  type PullRequestState,
  type Revision,
  rememberedUntilChange,
  type UpstreamDeps,
  untaggedIn,
  upstreamStatus,
} from '@veranda/workflow';
import { actionsOn, availableUpgrade } from '../access/revision-actions';
import type { Backend } from '../backend';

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

type ViewDeps = UpstreamDeps & Pick<Backend, 'publisher'>;

export function revisionView(deps: ViewDeps, revision: Revision): Promise<api.Revision> {
  return views(deps.catalog, revision, () => describe(deps, revision));
}

async function describe(deps: ViewDeps, revision: Revision): Promise<api.Revision> {
  const { id, stored, kptfile, upstreamLock } = revision;
  const { siblings } = revision;
  const untagged = untaggedIn(siblings);
  const status = await upstreamStatus(deps, revision);
  const { current, moved } = status;
  // Upgrading the newest tag starts from the branch, which may have been upgraded with git since.
  const { newer } = untagged?.release.id === id ? await upstreamStatus(deps, untagged.branch) : status;
  // A spread followed by so many fields costs more than all else that a list does.
  const facts = Object.assign(linkTo(revision), {
    version: stored.version,
    onBranch: stored.onBranch,
    latest: currentOf(siblings)?.id === id,
    latestRelease: latestOf(siblings)?.id === id,
    untagged:
      untagged && (untagged.branch.id === id || untagged.release.id === id)
        ? { branch: linkTo(untagged.branch), release: linkTo(untagged.release) }
        : null,
    offBranch: revision.isPublished && isOffBranch(siblings),
    description: kptfile.info?.description ?? '',
    hasConflicts: revision.hasConflicts,
    plain: revision.isPlain,
    pullRequest: pullRequestView(await deps.publisher.stateOf(revision)),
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
          newer: newer?.revision ? linkTo(newer.revision) : null,
          newerRef: newer?.ref ?? null,
          moved,
        }
      : null,
  });
  return Object.assign(facts, { availableUpgrade: availableUpgrade(facts), actions: actionsOn(facts) });
}

function pullRequestView(state: PullRequestState | undefined): api.PullRequest | null {
  if (!state) return null;
  const {
    branch = null,
    approvedBy = null,
    problem = null,
    waitsFor,
    otherFiles,
    foreign,
    failsChecks: _own,
    ...link
  } = state;
  const others = foreign ? { title: foreign.title, author: foreign.author, isFork: foreign.isFork } : null;
  return {
    ...link,
    branch,
    approvedBy,
    problem,
    waitsFor: [...waitsFor],
    otherFiles: [...otherFiles],
    foreign: others,
  };
}
