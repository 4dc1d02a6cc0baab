import type { HostFinder } from '@veranda/git-hosts';
import type { Kustomize } from '@veranda/kustomize';
import type { Renderer } from '@veranda/render';
import type { Clock, ControlRepository, GitCache, GitCredentials } from '@veranda/store';
import type { ComputeDeps, Logger } from './basics/dependencies';
import { Turns } from './basics/turns';
import { WorkQueue } from './basics/work-queue';
import { Catalog, type RepositorySource } from './catalog/catalog';
import { READS_ALL, type Reader, readerOfOne } from './catalog/reader';
import type { Check } from './checks/list/check';
import { isStale } from './checks/list/staleness';
import { Policies } from './checks/policies/policies';
import { CHECKS } from './checks/run-checks';
import { argoClusterReader } from './clusters/argo-clusters';
import type { Clusters } from './clusters/clusters';
import { SyncSurvey } from './clusters/sync/sync-survey';
import type { JobObserver } from './jobs/job-observer';
import { Jobs, type Redeem } from './jobs/jobs';
import { RequestSeal } from './jobs/request-seal';
import { type Channel, Notifier } from './notifications/notifier';
import { type HostedBranch, Hosts } from './pull-requests/hosts';
import { withoutApprovals } from './pull-requests/members';
import { protectedControl } from './pull-requests/protected-control';
import { PullRequests } from './pull-requests/pull-requests';
import type { PullRequestDeps } from './pull-requests/scope';
import { Accounts } from './records/accounts';
import { Comments } from './records/comments';
import { DeletionProposers } from './records/deletion-proposers';
import { PromotionRecords } from './records/promotions';
import { PullRequestRecords } from './records/pull-request-records';
import { Waivers } from './records/waivers';
import { Comparer } from './revisions/compare/compare';
import { type JobRequest, jobActions } from './rollouts/actions/actions';
import type { ActionDeps } from './rollouts/actions/targets';
import { rolloutCheck } from './rollouts/staged/hold';
import { observeSites, type SimulatedHealth } from './rollouts/staged/observe';
import type { Sign } from './rollouts/staged/rollout-records';
import { Rollouts } from './rollouts/staged/rollouts';
import { Builders } from './targets/build-tools';
import { TargetIndexes } from './targets/indexes';
import { Fleet, type ForeignVariants } from './variants/fleet';
import { Blueprints } from './variants/reconcile/blueprints';
import { separateApproverCheck } from './variants/separate-approver';
import { Variants } from './variants/variants';
import { FactIndex } from './views/facts/fact-index';
import { DriftSurvey } from './views/fleet/drift';
import type { SiteDeps } from './views/fleet/site';
import { InboxChecks } from './views/inbox/inbox-checks';
import { inboxStatusOf } from './views/inbox/inbox-status';
import { PolicySurvey } from './views/policies/policy-survey';
import { PromotionSurvey } from './views/targets/promotion-survey';
import { TargetSurvey } from './views/targets/survey';

/** What the workflow is given, and closes. */
interface Given extends ComputeDeps {
  readonly git: GitCache;
  readonly credentials: GitCredentials;
  readonly render: Renderer;
  readonly kustomize: Kustomize;
  readonly clusters: Clusters;
  readonly clock: Clock;
  readonly log: Logger;
  /** The control repository's branch of records. */
  readonly records: ControlRepository;
}

export interface WorkflowOptions extends Given, Pick<PullRequestDeps, 'proofs' | 'publicUrl'> {
  /** The control repository's branch of settings. */
  readonly control: ControlRepository;
  readonly controlBranch: HostedBranch;
  readonly hostFinder: HostFinder;
  readonly needsSeparateApprover: boolean;
  readonly jobObserver?: JobObserver;
  readonly sign: Sign;
  readonly channels?: readonly Channel[];
  readonly simulatedHealth?: SimulatedHealth;
  readonly publish: (event: { type: 'variants' | 'jobs' }) => void;
}

/** What another system brings, such as a package server in a cluster. */
export interface Extension {
  readonly repositories: RepositorySource;
  readonly variants: ForeignVariants;
  readonly checks: readonly Check[];
}

/** All the parts, wired together. It has no reader: whoever acts for a person must add theirs. */
export interface Workflow extends Given, ActionDeps, SiteDeps {
  readonly publisher: PullRequests;
  readonly hosts: Hosts;
  readonly variants: Variants;
  readonly jobs: Jobs<JobRequest>;
  readonly rollouts: Rollouts;
  readonly simulatedHealth: SimulatedHealth | undefined;
  readonly inboxChecks: InboxChecks;
  readonly facts: FactIndex;
  readonly survey: TargetSurvey;
  readonly policySurvey: PolicySurvey;
  readonly promotionSurvey: PromotionSurvey;
  /** Present where nobody may approve their own change. */
  readonly accounts: Accounts | undefined;
  /** Call it before `start`. */
  extend(extension: Extension): void;
  start(redeem: Redeem<JobRequest>): Promise<void>;
  close(): Promise<void>;
}

/** Nothing is read until `start`. */
export function createWorkflow(options: WorkflowOptions): Workflow {
  const {
    controlBranch,
    hostFinder,
    proofs,
    publicUrl,
    needsSeparateApprover,
    jobObserver,
    sign,
    channels = [],
    simulatedHealth,
    publish,
    control: settings,
    ...given
  } = options;
  const { git, credentials, render, compute, kustomize, clusters, records, clock, log } = given;
  const controlUrl = controlBranch.url;
  const hosts = new Hosts(hostFinder, git, clock);
  const control = protectedControl(settings, hosts, controlBranch);
  const catalog = new Catalog(control, (where) => git.openStore(where, credentials.of(where)), log);
  const accounts = needsSeparateApprover ? new Accounts(records) : undefined;
  const checks = [...CHECKS];
  const publisher: PullRequests = new PullRequests(() => following);
  const core = {
    ...given,
    catalog,
    checks,
    schemas: clusters,
    policies: new Policies(control, clusters),
    publisher,
    hosts,
    turns: new Turns(),
    builders: new Builders(kustomize, compute, controlUrl),
    indexes: new TargetIndexes(argoClusterReader(clusters)),
    comparer: new Comparer(compute, render),
    blueprints: new Blueprints({ catalog, git, compute, reader: READS_ALL }),
    waivers: new Waivers(records, catalog, clock),
    promotions: new PromotionRecords(records),
    comments: new Comments(records, clock),
    deletionProposers: accounts && new DeletionProposers(records, accounts),
  };
  // Background work is nobody's request, and what it finds is shared.
  const background = { ...core, reader: READS_ALL };
  const queue = new WorkQueue();
  const variants = new Variants(background, queue, publish);
  const following: PullRequestDeps = {
    ...background,
    variants,
    requests: new PullRequestRecords(records),
    controlUrl,
    proofs,
    publicUrl,
  };
  const fleet = new Fleet(variants);
  if (accounts) checks.push(separateApproverCheck(records, accounts, fleet));
  checks.push(rolloutCheck(records));
  const actions = jobActions({ ...core, variants, fleet });
  const ownerOf = (id: string): string | undefined => {
    const revision = catalog.findRevision(id);
    return revision && fleet.ownerOf(revision);
  };
  // No record is this text, so its signature is never stored.
  const seal = new RequestSeal(sign('The key of job requests'));
  const jobs = new Jobs<JobRequest>({
    actions,
    seal,
    ownerOf,
    queue,
    records,
    clock,
    log,
    publish,
    observer: jobObserver,
  });
  const sync = new SyncSurvey(background);
  const rollouts = new Rollouts({
    records,
    jobs,
    clock,
    log,
    sign,
    observe: (sites, how) =>
      observeSites({ catalog, sync, publisher, simulatedHealth, isStale: (it) => isStale(background, it) }, sites, how),
    withoutApprovals: (files, ids) => withoutApprovals(catalog, files, ids),
  });
  const notifiers = channels.map((channel) => new Notifier({ catalog, fleet, records, clock, log, sign }, channel));
  const inboxChecks = new InboxChecks((revision) => inboxStatusOf(background, revision), core);

  const readerOf = (name: string): Reader => readerOfOne(catalog, compute, name, controlUrl);
  const survey = new TargetSurvey(core, readerOf);
  const promotionSurvey = new PromotionSurvey(background, survey);
  return {
    ...core,
    survey,
    promotionSurvey,
    policySurvey: new PolicySurvey(core, survey, readerOf),
    accounts,
    variants,
    fleet,
    jobs,
    inboxChecks,
    drift: new DriftSurvey(background, jobs),
    sync,
    simulatedHealth,
    rollouts,
    facts: new FactIndex(compute),
    extend(extension): void {
      catalog.addSource(extension.repositories);
      fleet.addSource(extension.variants);
      checks.splice(CHECKS.length, 0, ...extension.checks);
    },
    async start(redeem): Promise<void> {
      await catalog.refresh();
      await records.read();
      await clusters.start();
      publisher.start();
      for (const part of [promotionSurvey, ...notifiers]) part.start();
      variants.start();
      const redeemOnceRead: typeof redeem = async (...job) => {
        // Until then, a job's variants and revisions would seem not to exist.
        await Promise.all([variants.desired(), catalog.untilRead(() => true)]);
        return redeem(...job);
      };
      jobs.start(redeemOnceRead);
      rollouts.start(redeemOnceRead, () => clusters.all.every(({ state }) => state !== 'connecting'));
      catalog.subscribe(() => rollouts.wake());
      clusters.subscribe(() => rollouts.wake());
    },
    async close(): Promise<void> {
      await Promise.all([rollouts, promotionSurvey, ...notifiers].map((part) => part.close()));
      inboxChecks.close();
      survey.close();
      clusters.close();
      credentials.close();
      await Promise.all([jobs.close(), variants.close(), kustomize.close()]);
      await publisher.close();
      await catalog.close();
      await git.close();
    },
  };
}
