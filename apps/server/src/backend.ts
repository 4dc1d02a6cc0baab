import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import type { ServerEvent } from '@veranda/api';
import { hostFinder } from '@veranda/git-hosts';
import { Helm } from '@veranda/helm';
import type { Compute } from '@veranda/krm';
import { forTeam, gitOptionsFor, Kustomize } from '@veranda/kustomize';
import { connectPorch, type PorchParts } from '@veranda/porch';
import type { Renderer } from '@veranda/render';
import {
  type Actor,
  type ControlRepository,
  checkRemote,
  GitCache,
  type GitCacheOptions,
  initBareRepository,
  localGitIdentity,
  parseRemote,
  removeStaleLocks,
} from '@veranda/store';
import {
  ClusterSources,
  Clusters,
  ClusterUsers,
  createWorkflow,
  GIT_TRAITS,
  type Logger,
  pollRepositories,
  type Workflow,
} from '@veranda/workflow';
import { SignedApprovals } from './access/approval-proofs';
import { JobPermits } from './access/job-permits';
import { serverSecret } from './access/server-secret';
import { ActivityLog } from './activity/activity-log';
import { jobActivity } from './activity/job-activity';
import type { Config } from './config';
import { kubeconfigFiles } from './connections';
import { openCredentials } from './credentials';
import { simulatedHealthIn } from './demo/simulated-health';
import { isLoopback } from './http/loopback';
import { openChannel } from './notifications/channel';
import type { Person } from './sign-in/person';
import { SignOuts } from './sign-in/sign-outs';

const RECORDS_BRANCH = 'veranda-records';
const ACTIVITY_BRANCH = 'veranda-activity';
const ARCHIVE_BRANCH = 'veranda-activity-archive';
const SESSIONS_BRANCH = 'veranda-sessions';

/** The workflow, set up from the config and kept current. */
export interface Backend extends Omit<Workflow, 'start' | 'extend'>, PorchParts {
  readonly permits: JobPermits;
  readonly sources: ClusterSources;
  /** Notes the groups of whoever is about to act. */
  meet(person: Person): void;
  readonly activity: ActivityLog;
  readonly signOuts: SignOuts;
  readonly dataDir: string;
  readonly controlUrl: string;
  readonly webhookSecretFile: string | undefined;
  readonly separateApprover: boolean;
  /** With no sign-in, everyone who reaches the server is the person who started it. */
  readonly user: Actor;
  subscribe(listener: (event: ServerEvent) => void): () => void;
}

interface Helpers {
  readonly render: Renderer;
  readonly compute: Compute;
  readonly launcherScript: URL;
  readonly build: string;
  readonly workTree?: string | undefined;
  readonly log: Logger;
}

export async function openBackend(
  dataDir: string,
  config: Config,
  { render, compute, launcherScript, build, workTree, log }: Helpers,
): Promise<Backend> {
  const channels = await Promise.all(config.notifications.map((channel) => openChannel(channel, config.publicUrl)));
  const control = config.control ?? { url: join(dataDir, 'control.git'), branch: 'main' };
  if (!config.control) await removeStaleLocks(control.url).then(() => initBareRepository(control.url));
  const url = parseRemote(control.url);
  const isShared = config.team || config.signIn !== undefined || !isLoopback(config.host);
  const settings = isShared ? forTeam(config.kustomize) : config.kustomize;
  const checkUpstream = (remote: string): void => {
    if (catalog.repositoriesAt(remote).length === 0) checkRemote(settings, remote);
  };
  const credentials = openCredentials(config, isShared);
  const registeredAs: GitCacheOptions['registeredAs'] = (remote) => {
    const signedIn = catalog
      .repositoriesAt(remote)
      .find(
        ({ settings: it, traits }) => it.credential && traits === GIT_TRAITS && !credentials.objectionTo(it),
      )?.settings;
    return signedIn && { url: signedIn.url, credential: credentials.of(signedIn) };
  };
  const git = new GitCache(join(dataDir, 'cache'), {
    ...gitOptionsFor(settings),
    ownFolder: dataDir,
    signing: config.signing ?? (!isShared && config.signWithOwnKey && 'own'),
    workTree,
    checkUpstream,
    registeredAs,
    launcherScript,
    build,
  });
  const controlCredential = config.control?.credential ? credentials.named(config.control.credential) : undefined;
  const openControl = (branch: string): ControlRepository => git.openControl({ url, branch }, controlCredential);
  const { activeSeconds, idleSeconds } = config.polling;
  const clusterUsers = new ClusterUsers(config.roles.flatMap(({ groups }) => groups));
  const clusters = new Clusters({
    configured: config.clusters,
    savedIn: isShared ? undefined : join(dataDir, 'clusters.json'),
    kubeconfig: kubeconfigFiles(config),
    checkEveryMs: activeSeconds * 1000,

    userOf: (actor) => config.signIn && clusterUsers.userOf(actor),
  });
  const records = openControl(RECORDS_BRANCH);
  const activity = new ActivityLog({
    recent: openControl(ACTIVITY_BRANCH),
    archive: openControl(ARCHIVE_BRANCH),
    outboxFile: join(dataDir, 'outbox', 'activity.jsonl'),
    log,
  });
  const signOuts = new SignOuts({
    branch: openControl(SESSIONS_BRANCH),
    outboxFile: join(dataDir, 'outbox', 'sign-outs.jsonl'),
    isShared: config.control !== undefined,
    log,
  });

  const listeners = new Set<(event: ServerEvent) => void>();
  const publish = (event: ServerEvent): void => {
    for (const listener of listeners) listener(event);
  };
  const secret = await serverSecret(dataDir, config);
  const permits = new JobPermits(secret, config);
  const proofs = new SignedApprovals(secret, config);
  const workflow = createWorkflow({
    git,
    credentials,
    render,
    compute,
    kustomize: new Kustomize({
      git,
      settings,
      compute,
      helm: new Helm({ settings, compute, cacheFolder: join(dataDir, 'cache', 'charts') }),
    }),
    clusters,
    clock: Date,
    log,
    control: openControl(control.branch),
    controlBranch: { url, branch: control.branch, credential: controlCredential, publish: config.control?.publish },
    hostFinder: hostFinder({ clock: Date }),
    proofs,
    publicUrl: config.publicUrl,
    records,
    needsSeparateApprover: config.separateApprover,
    sign: (text) => createHmac('sha256', secret).update(`veranda-record ${text}`).digest('base64url'),
    channels,
    simulatedHealth: simulatedHealthIn(dataDir),
    jobObserver: jobActivity(activity),
    publish,
  });
  const { catalog } = workflow;
  const porch = connectPorch(workflow, { cacheFolder: join(dataDir, 'cache', 'porch'), openJournal: openControl });
  catalog.subscribe(publish);
  clusters.watch(() => publish({ type: 'repositories' }));
  records.watch(() => publish({ type: 'records' }));

  const sources = new ClusterSources(clusters, workflow.variants, log);
  const backend: Backend = {
    ...workflow,
    ...porch,
    permits,
    sources,
    meet(person: Person): void {
      clusterUsers.meet(person);
      proofs.meet(person);
    },
    activity,
    signOuts,
    dataDir,
    controlUrl: url,
    webhookSecretFile: config.webhook?.secretFile,
    separateApprover: config.separateApprover,
    user: await localGitIdentity(),
    subscribe(listener): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close(): Promise<void> {
      stopPolling();
      sources.close();
      // These write through the git that the workflow closes, and the jobs write to the activity.
      await workflow.rollouts.close();
      await workflow.jobs.close();
      await Promise.all([activity.close(), signOuts.close()]);
      await workflow.close();
    },
  };

  await workflow.start((...job) => permits.redeem(backend, ...job));
  const intervals = { activeMs: activeSeconds * 1000, idleMs: idleSeconds * 1000 };
  const stopPolling = pollRepositories(workflow, intervals, () => listeners.size > 0);
  sources.start(activeSeconds * 1000);
  return backend;
}
