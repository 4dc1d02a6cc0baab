import type * as api from '@veranda/api';
import { describeConflict } from '@veranda/merge';
import { type Candidate, groupChanges, groupConflicts, isRollBack, type Revision } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import { changeView, conflictView } from './merge-view';
import { linkTo, revisionView } from './revision-view';

const MANY_SITES = { upstream: 'upstream', local: 'these sites' };

export async function conflictGroupsView(
  backend: HeldBackend,
  candidates: readonly Candidate[],
): Promise<api.AnswerOf<'GET /fleet/conflicts'>> {
  const { groups, unreadable } = await groupConflicts(backend, candidates);
  const items = groups.map(({ conflict, kind, labels, sites }) => ({
    conflict: {
      ...conflictView(conflict, kind),
      ...(sites.length > 1 && kind === 'upgrade' && { summary: describeConflict(conflict, MANY_SITES) }),
    },
    kind,
    labels,
    sites: sites.map(memberView),
  }));
  return { items, unreadable: unreadable.map(unreadableView) };
}

export async function changeGroupsView(
  backend: HeldBackend,
  candidates: readonly Candidate[],
): Promise<api.AnswerOf<'GET /fleet/changes'>> {
  const { groups, unreadable } = await groupChanges(backend, candidates);
  const items = groups.map(async ({ sites, extra, missing, ...group }) => ({
    ...group,
    sample: await revisionView(backend, (sites[0] as Candidate).revision),
    sites: sites.map(memberView),
    extra: extra.map(changeView),
    missing: missing.map(changeView),
  }));
  return { items: await Promise.all(items), unreadable: unreadable.map(unreadableView) };
}

export function versioned(revision: Revision): api.GroupMember['revision'] {
  return { ...linkTo(revision), version: revision.stored.version };
}

export function memberView({ variant, revision }: Candidate): api.GroupMember {
  return { variant, revision: versioned(revision), isRollBack: isRollBack(revision) };
}

function unreadableView(member: Candidate & { readonly error: string }): api.GroupMember & { error: string } {
  return { ...memberView(member), error: member.error };
}
