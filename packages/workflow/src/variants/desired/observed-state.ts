import { formatProblem, readKptfile, remembered } from '@veranda/krm';
import type { Catalog } from '../../catalog/catalog';
import type { Repository } from '../../catalog/repository';
import { currentOf, latestOf, type Revision } from '../../catalog/revision';
import { isRollBack } from '../../catalog/roll-backs';
import { ownerOf, workspaceNumber } from '../../files/ownership';
import { addressOf, type Upstream } from '../objects/specs';
import type { Variant } from './desired-state';

/** How a variant's package stands, as far as the lists of revisions tell. */
export interface Downstream {
  /** The one unpublished revision that the variant may write to. Users' own drafts, such as a roll back, are theirs. */
  readonly draft: Revision | undefined;
  /** The drafts and proposals that roll the package back. */
  readonly rollBacks: readonly Revision[];
  /** What the branch holds. */
  readonly published: Revision | undefined;
  readonly branch: Revision | undefined;
  readonly owner: string | undefined;
  readonly nextWorkspace: string;
}

export interface ObservedState extends Downstream {
  readonly variant: Variant;
  readonly home: Repository | undefined;
  readonly source: Repository | undefined;
  readonly upstream: Revision | undefined;
}

/** A state that nothing blocks. */
export interface Reconcilable extends ObservedState {
  readonly home: Repository;
  readonly upstream: Revision;
}

export interface BlockingCondition {
  readonly reason: string;
  readonly message: string;
  /** Whether it will stay until someone changes something. */
  readonly stalls: boolean;
}

export function observe(catalog: Catalog, variant: Variant): ObservedState {
  const { upstream, downstream } = variant.spec;
  const [source, home] = [catalog.find(upstream.repo), catalog.find(downstream.repo)];
  const wanted = source?.packages.get(upstream.package)?.find((revision) => isNamedBy(upstream, revision));
  // A spread would cost more than all the rest, and every sweep observes every variant.
  const { draft, rollBacks, published, branch, owner, nextWorkspace } = downstreamOf(
    home?.packages.get(downstream.package) ?? [],
  );
  return { variant, home, source, upstream: wanted, draft, rollBacks, published, branch, owner, nextWorkspace };
}

export const downstreamOf = remembered((siblings: readonly Revision[]): Downstream => {
  const numberOf = ({ stored }: Revision): number => workspaceNumber(stored.workspace);
  const published = currentOf(siblings);
  const open = siblings.filter(({ isPublished }) => !isPublished);
  const [first] = open.toSorted((a, b) => numberOf(b) - numberOf(a));
  // Until something is published, a draft of any name is all there is of the package.
  const draft = first && (numberOf(first) > 0 || !latestOf(siblings)) ? first : undefined;
  // The tags of a package that was removed say nothing about the next one of its name.
  const witnesses = [draft, published, ...(published ? siblings.filter(({ isPublished }) => isPublished) : [])];
  return {
    draft,
    rollBacks: published ? open.filter(isRollBack) : [],
    published,
    branch: siblings.find(({ stored }) => stored.onBranch),
    owner: witnesses.map((witness) => witness && ownerOf(witness.kptfile)).find(Boolean),
    nextWorkspace: `packagevariant-${Math.max(0, ...siblings.map(numberOf)) + 1}`,
  };
});

/** Equal for two states that call for the same work. */
export function keyOf({ variant, home, source, upstream, draft, rollBacks, published, branch }: ObservedState): string {
  const repositories = [home, source].map((repository) => repository && `${repository.state} ${repository.error}`);
  const revisions = [upstream, draft, published, branch, ...rollBacks].map(
    (revision) => revision && `${revision.id}@${revision.stored.version}`,
  );
  return [variant.digest, home?.readOnly, ...repositories, ...revisions].join('\n');
}

export function blockingConditionOf({
  variant,
  home,
  source,
  upstream,
  draft,
  published,
  branch,
  owner,
}: ObservedState): BlockingCondition | undefined {
  const { spec } = variant;
  const stall = (reason: string, message: string): BlockingCondition => ({ reason, message, stalls: true });
  if (variant.fault) return stall('ValidationError', variant.fault);
  // Another controller numbers its drafts the same way, and knows nothing of ours.
  if (home?.traits.variantsLiveIn) {
    const message = `${home.traits.name} keeps ${spec.downstream.repo}. Create the variant in ${home.traits.variantsLiveIn} instead.`;
    return stall('ValidationError', message);
  }
  if (home?.readOnly) return stall('RepositoryReadOnly', home.readOnly);
  const unusable = repositoryCondition(spec.upstream.repo, source) ?? repositoryCondition(spec.downstream.repo, home);
  if (unusable) return unusable;
  if (!upstream) return stall('UpstreamNotFound', missingUpstream(spec.upstream, source));
  if (upstream.isPlain || published?.isPlain)
    return stall('ValidationError', 'The package . has no Kptfile, so it can neither have variants nor be one.');
  const unreadable = draft && kptfileFault(draft);
  if (unreadable) return stall('BadKptfile', unreadable);
  if ((draft ?? published) && owner !== variant.name && spec.adoptionPolicy !== 'adoptExisting') {
    const whose = owner ? `was made by the variant ${owner}` : 'was not made by this variant';
    return stall(
      'NotOwned',
      `${addressOf(spec.downstream)} exists and ${whose}. Set \`adoptionPolicy: adoptExisting\`, or choose another name.`,
    );
  }
  if (branch?.stored.lifecycle === 'DeletionProposed') {
    const message = `The removal of ${addressOf(spec.downstream)} is proposed. Approving it deletes this variant too, and rejecting it keeps both.`;
    return stall('DeletionProposed', message);
  }
  if (published?.stored.lifecycle === 'DeletionProposed') {
    return stall('DeletionProposed', `The deletion of ${published.label} is proposed. Approve or reject that first.`);
  }
  return undefined;
}

/** Such a Kptfile names neither an owner nor an upstream, so any step would be a guess. */
function kptfileFault({ kptfile, stored, label }: Revision): string | undefined {
  const [problem] = kptfile.metadata ? [] : readKptfile(stored.kptfile).problems;
  return problem && `Fix the Kptfile of ${label}. ${formatProblem(problem)}`;
}

function missingUpstream(upstream: Upstream, source: Repository | undefined): string {
  const { revision, workspaceName } = upstream;
  const numbered = source?.packages
    .get(upstream.package)
    ?.find(({ stored }) => revision && stored.revision === revision);
  if (numbered)
    return `${numbered.label} has the workspace "${numbered.stored.workspace}", not "${workspaceName}". Make \`revision\` and \`workspaceName\` agree.`;
  return `${addressOf(upstream)} has no published revision ${revision || `in the workspace "${workspaceName}"`}. Publish it, or name another.`;
}

function repositoryCondition(name: string, repository: Repository | undefined): BlockingCondition | undefined {
  if (!repository)
    return {
      reason: 'RepositoryNotFound',
      message: `No repository is registered as "${name}". Register it.`,
      stalls: true,
    };
  if (repository.state === 'loading')
    return { reason: 'RepositoryLoading', message: `${name} is being read.`, stalls: false };
  if (repository.state === 'ready') return undefined;
  return { reason: 'RepositoryUnreachable', message: `${name} cannot be read. ${repository.error}`, stalls: false };
}

function isNamedBy({ revision, workspaceName }: Upstream, { stored, isPublished }: Revision): boolean {
  if (!isPublished || (revision && revision !== stored.revision)) return false;
  return workspaceName ? workspaceName === stored.workspace : stored.revision > 0 || stored.onBranch;
}
