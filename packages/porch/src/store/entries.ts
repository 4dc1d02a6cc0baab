import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { baseNameOf, joinPaths } from '@veranda/krm';
import {
  type Actor,
  type GitLock,
  type HistoryEntry,
  isUnpublished,
  type Lifecycle,
  type RevisionKey,
  ROOT_PACKAGE,
  type StoredRevision,
} from '@veranda/store';
import type { Difference, JournalRecord } from './journal';
import type { PackageRevision } from './objects';

/** A Repository object, as far as a store needs it. */
export interface PorchRepository {
  readonly name: string;
  readonly url: string;
  readonly branch: string;
  readonly directory: string;
}

/** A revision, with what Porch and the journal say of it. */
export interface Entry {
  readonly revision: StoredRevision;
  readonly object: PackageRevision;
  /** Oldest first. The last one led to the revision as it is. */
  readonly steps: readonly HistoryEntry[];
  readonly began: string | undefined;
  readonly differences: readonly Difference[];
  /** The version that Porch rendered, if its result could not be read, and so is not among `differences`. */
  readonly unreadSince: string | undefined;
}

const COMMIT = /^[\da-f]{40}$/;

/** Porch does not tell who changed a draft. */
export const OTHER_CLIENT: Actor = { name: 'another Porch client', email: '' };

/** With its CR cache, Porch keeps its version when a proposal is rejected or a deletion is proposed. */
export function versionOf(resourceVersion: string, lifecycle: Lifecycle): string {
  return `${createHash('sha256').update(resourceVersion).digest('hex').slice(0, 20)}-${lifecycle.toLowerCase()}`;
}

export function entryOf(
  repository: PorchRepository,
  object: PackageRevision,
  recordOf: (key: RevisionKey) => JournalRecord | undefined,
): Entry {
  const { spec, metadata } = object;
  const { lifecycle } = spec;
  const revision = numberOf(object);
  const onBranch = isOnBranch(repository, object);
  const key = {
    package: spec.packageName || ROOT_PACKAGE,
    workspace: onBranch ? repository.branch : workspaceOf(object),
  };
  const version = versionOf(metadata.resourceVersion, lifecycle);

  const found = recordOf(key);
  const wasApproved = found?.steps.at(-1)?.action === 'approved';
  // Nothing returns from published to draft, so that record is of an earlier revision of this name.
  const record = wasApproved && isUnpublished(spec) ? undefined : found;
  const recorded = record?.steps.at(-1);
  const isRecorded = isUnpublished(spec) ? recorded?.version === version : wasApproved;
  const last = recorded && isRecorded ? recorded : stepByOthers(object, version, recorded);
  return {
    object,
    steps: isRecorded ? (record?.steps ?? []) : [...(record?.steps ?? []), last],
    began: record?.began,
    differences: record?.differences ?? [],
    unreadSince: isRecorded ? record?.unreadSince : undefined,
    revision: {
      ...key,
      revision,
      lifecycle,
      version,
      onBranch,
      lock: lockOf(repository, object),
      kptfile: record && isRecorded ? record.kptfile : kptfileOutline(object),
      updatedBy: last.actor,
      updatedAt: last.at,
    },
  };
}

/** Porch merges an upgrade only in a draft that another client began. Veranda's own get the files of its own merge. */
export function isBegunByOthers({ steps: [first] }: Entry): boolean {
  return first?.action !== 'created' || isDeepStrictEqual(first.actor, OTHER_CLIENT);
}

function isOnBranch({ branch }: PorchRepository, object: PackageRevision): boolean {
  return numberOf(object) === -1 && [object.spec.revision, object.spec.workspaceName].includes(branch);
}

function workspaceOf({ spec }: PackageRevision): string {
  return spec.workspaceName || String(spec.revision);
}

export function numberOf({ spec }: PackageRevision): number {
  if (isUnpublished(spec)) return 0;
  if (typeof spec.revision === 'number') return spec.revision || -1;
  return Number(/^v?(\d+)$/.exec(spec.revision ?? '')?.[1]) || -1;
}

function stepByOthers(object: PackageRevision, version: string, before: HistoryEntry | undefined): HistoryEntry {
  const { spec, status, metadata } = object;
  const known = before?.at ?? metadata.creationTimestamp ?? new Date(0).toISOString();
  const step = { version, actor: OTHER_CLIENT, at: known, message: '', caughtUp: false };
  if (spec.lifecycle === 'Proposed') return { ...step, action: 'proposed' };
  if (spec.lifecycle === 'Draft') return { ...step, action: before ? 'saved' : 'created' };
  const actor = status?.publishedBy ? { name: status.publishedBy, email: '' } : OTHER_CLIENT;
  return { ...step, action: 'approved', actor, at: status?.publishTimestamp ?? known };
}

/** Before `selfLock`, a version from the CR cache is the commit. From the database it is not, and the commit is empty. */
export function lockOf(repository: PorchRepository, object: PackageRevision): GitLock {
  const { metadata, spec, status } = object;
  const path = joinPaths(repository.directory, spec.packageName);
  const number = numberOf(object);
  const refs: Partial<Record<Lifecycle, string>> = { Draft: 'drafts', Proposed: 'proposed' };
  const ref = isOnBranch(repository, object)
    ? repository.branch
    : joinPaths(refs[spec.lifecycle] ?? '', path, number > 0 ? `v${number}` : workspaceOf(object));
  const commit =
    status?.selfLock?.git?.commit || (COMMIT.test(metadata.resourceVersion) ? metadata.resourceVersion : '');
  return { repo: repository.url, directory: `/${path}`, ref, commit };
}

/** The parts of the Kptfile that the revision object repeats, so that lists fetch no files. JSON is YAML. */
function kptfileOutline({ spec, status }: PackageRevision): string {
  const git = status?.upstreamLock?.git;
  const { labels, annotations } = spec.packageMetadata ?? {};
  return JSON.stringify({
    apiVersion: 'kpt.dev/v1',
    kind: 'Kptfile',
    metadata: { name: baseNameOf(spec.packageName), labels, annotations },
    upstreamLock: git && { type: 'git', git },
    info: { description: spec.tasks?.[0]?.init?.description, readinessGates: spec.readinessGates },
    status: { conditions: status?.conditions },
  });
}
