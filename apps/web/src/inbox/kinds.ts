import {
  type Icon,
  IconAlertTriangle,
  IconCircleArrowUp,
  IconEye,
  IconGitBranch,
  IconGitMerge,
  IconGitPullRequest,
  IconHourglass,
  IconPencil,
  IconShieldX,
  IconTag,
  IconTrash,
} from '@tabler/icons-react';
import type { Denied, DraftFilter, InboxItem } from '@veranda/api';
import type { ActionName } from '../catalog/action-names';
import type { Tone } from '../ui';

export interface Kind {
  readonly title: string;
  readonly verb: string;
  readonly icon: Icon;
  readonly tone: Tone;
  /** Where the work is done. */
  readonly tab: 'files' | 'changes' | 'render' | 'manifests' | 'conflicts';
  readonly action?: ActionName;
  /** What the verb asks of the user's role, if more than reading. */
  readonly needs?: keyof Denied;
  /** Where several are dealt with at once. */
  readonly together?: {
    readonly label: string;
    readonly to: '/drafts' | '/drafts/review' | '/drafts/conflicts';
    readonly search?: DraftFilter;
  };
}

/** In order of urgency: first what others wait for. */
export const kinds: Readonly<Record<InboxItem['kind'], Kind>> = {
  review: {
    title: 'Proposals to review',
    verb: 'Review',
    icon: IconEye,
    tone: 'accent',
    tab: 'changes',
    together: { label: 'Review them together', to: '/drafts/review', search: { lifecycle: 'Proposed' } },
  },
  'pull-request': {
    title: 'Other pull requests',
    verb: 'Review',
    icon: IconGitPullRequest,
    tone: 'accent',
    tab: 'changes',
  },
  deletion: {
    title: 'Deletions to decide',
    verb: 'Decide',
    needs: 'decide',
    icon: IconTrash,
    tone: 'bad',
    tab: 'files',
  },
  conflicts: {
    title: 'Conflicts to resolve',
    verb: 'Resolve',
    needs: 'save',
    icon: IconGitMerge,
    tone: 'warn',
    tab: 'conflicts',
    together: { label: 'Resolve them together', to: '/drafts/conflicts' },
  },
  failing: { title: 'Renders to fix', verb: 'Fix', needs: 'save', icon: IconAlertTriangle, tone: 'bad', tab: 'render' },
  build: { title: 'Builds to fix', verb: 'Fix', needs: 'save', icon: IconAlertTriangle, tone: 'bad', tab: 'manifests' },
  policy: {
    title: 'Drafts that a policy denies',
    verb: 'Fix',
    needs: 'save',
    icon: IconShieldX,
    tone: 'bad',
    tab: 'changes',
  },
  moved: {
    title: 'Upstream tags that have moved',
    verb: 'Compare',
    icon: IconTag,
    tone: 'warn',
    tab: 'files',
    action: 'upgrade',
  },
  upgrade: {
    title: 'Upgrades available',
    verb: 'Upgrade',
    needs: 'create',
    icon: IconCircleArrowUp,
    tone: 'upstream',
    tab: 'files',
    action: 'upgrade',
  },
  unchecked: { title: 'Drafts not checked yet', verb: 'Open', icon: IconHourglass, tone: 'neutral', tab: 'files' },
  draft: {
    title: 'Drafts in progress',
    verb: 'Continue',
    needs: 'save',
    icon: IconPencil,
    together: { label: 'Review them together', to: '/drafts' },
    tone: 'neutral',
    tab: 'files',
  },
  untagged: {
    title: 'Branches that differ from their latest tag',
    verb: 'Compare',
    icon: IconGitBranch,
    tone: 'warn',
    tab: 'changes',
  },
};
