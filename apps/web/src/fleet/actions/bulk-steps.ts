import type { GroupMember, Site } from '@veranda/api';

export type BulkStep = 'propose' | 'approve' | 'reject';

interface StepRules {
  readonly verb: string;
  readonly keys: string;
  readonly consequence: string;
  /** Why it is not offered, when it applies to no site. */
  readonly lack: string;
  readonly needsReason?: boolean;
  /** The revision of a site that it applies to. */
  readonly subjectIn: (site: Site) => GroupMember['revision'] | false | null;
}

const proposal = ({ open }: Site): Site['open'] | false => open?.lifecycle === 'Proposed' && open;

export const bulkSteps: Readonly<Record<BulkStep, StepRules>> = {
  propose: {
    verb: 'Propose',
    keys: 'shift+p',
    consequence: 'Each draft is checked on its own. One that does not render, or has a gate to meet, stays a draft.',
    lack: 'None of these sites has a draft without conflicts.',
    subjectIn: ({ open, conflicts }) => open?.lifecycle === 'Draft' && conflicts === 0 && open,
  },
  approve: {
    verb: 'Approve',
    keys: 'shift+a',
    consequence:
      'Each is checked again, and published on its branch, where GitOps picks it up. One that has changed since you opened this is refused.',
    lack: 'None of these sites has a proposal.',
    subjectIn: proposal,
  },
  reject: {
    verb: 'Reject',
    keys: 'shift+r',
    consequence:
      'Each proposal goes back to being a draft, with your reason in its history. A rejected roll back leaves its site as it was.',
    lack: 'None of these sites has a proposal.',
    needsReason: true,
    subjectIn: proposal,
  },
};

export function membersFor(step: BulkStep, sites: readonly Site[]): GroupMember[] {
  return sites.flatMap((site) => {
    const revision = bulkSteps[step].subjectIn(site);
    return revision ? [{ variant: site.variant, revision }] : [];
  });
}
