import { join } from 'node:path';
import type { ServerEvent } from '@veranda/api';
import { checkRemote, forTeam, gitOptionsFor, Kustomize } from '@veranda/kustomize';
import type { Renderer } from '@veranda/render';
import {
  type Actor,
  type ControlRepository,
  GitCache,
  type GitCacheOptions,
  initBareRepository,
  localGitIdentity,
  parseRemote,
  removeStaleLocks,
} from '@veranda/store';
import {
  Acknowledgements,
  Catalog,
  ClusterSources,
  Clusters,
  ClusterUsers,
  Comments,
  FleetVariants,
  Jobs,
  pollRepositories,
  SeparateApprover,
  type Services,
  Variants,
  Waivers,
} from '@veranda/workflow';
import { ActivityLog } from './activity/activity-log';
import type { Config } from './config';
import { kubeconfigFiles } from './connections';
import { openCredentials } from './credentials';
import { isLoopback } from './http/loopback';

const RECORDS_BRANCH = 'veranda-records';
const ACTIVITY_BRANCH = 'veranda-activity';

/** The workflow's services, wired together and kept current. */
export interface Backend extends Services {
  readonly variants: Variants;
  /** `variants`, and those of each Porch. */
  readonly fleet: FleetVariants;
  readonly sources: ClusterSources;
  readonly clusterUsers: ClusterUsers;
  readonly jobs: Jobs;
  readonly activity: ActivityLog;
  readonly dataDir: string;
  readonly controlUrl: string;
  readonly webhookSecretFile: string | undefined;
  /** With no sign-in, everyone who reaches the server is the person who started it. */
  readonly user: Actor;
  subscribe(listener: (event: ServerEvent) => void): () => void;
  close(): Promise<void>;
}

interface Helpers {
  readonly render: Renderer;
  readonly launcherScript: URL;
}

export async function openBackend(
  dataDir: string,
  config: Config,
  { render, launcherScript }: Helpers,
): Promise<Backend> {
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
      .find(({ settings: it }) => it.credential && !it.cluster && !credentials.objectionTo(it))?.settings;
    return signedIn && { url: signedIn.url, credential: credentials.of(signedIn) };
  };
  const git = new GitCache(join(dataDir, 'cache'), {
    ...gitOptionsFor(settings),
    checkUpstream,
    registeredAs,
    launcherScript,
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
    cacheFolder: join(dataDir, 'cache', 'porch'),
    openJournal: openControl,
    userOf: (actor) => config.signIn && clusterUsers.userOf(actor),
  });
  const catalog = new Catalog(
    openControl(control.branch),
    (where) => git.openStore(where, credentials.of(where)),
    clusters,
  );
  const records = openControl(RECORDS_BRANCH);

  const listeners = new Set<(event: ServerEvent) => void>();
  const publish = (event: ServerEvent): void => {
    for (const listener of listeners) listener(event);
  };
  catalog.subscribe(publish);
  clusters.watch(() => publish({ type: 'repositories' }));
  records.watch(() => publish({ type: 'records' }));

  await catalog.refresh();
  await records.read();
  await clusters.start();
  const stopPolling = pollRepositories(
    catalog,
    { activeMs: activeSeconds * 1000, idleMs: idleSeconds * 1000 },
    () => listeners.size > 0,
  );
  const kustomize = new Kustomize({ git, settings });
  const services = {
    catalog,
    git,
    credentials,
    render,
    kustomize,
    waivers: new Waivers(records),
    comments: new Comments(records),
    clusters,
    acknowledgements: new Acknowledgements(records),
    separateApprover: config.separateApprover ? new SeparateApprover(records) : undefined,
  };
  const variants = new Variants(services, publish);
  const fleet = new FleetVariants(services, variants);
  const sources = new ClusterSources(clusters, variants);
  const jobs = new Jobs({ variants: fleet, records, publish });
  const activity = new ActivityLog(openControl(ACTIVITY_BRANCH));
  variants.start();
  sources.start(activeSeconds * 1000);
  jobs.start();
  return {
    ...services,
    variants,
    fleet,
    sources,
    clusterUsers,
    jobs,
    activity,
    dataDir,
    controlUrl: url,
    webhookSecretFile: config.webhook?.secretFile,
    user: await localGitIdentity(),
    subscribe(listener): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close(): Promise<void> {
      stopPolling();
      sources.close();
      clusters.close();
      credentials.close();
      await Promise.all([jobs.close(), variants.close(), kustomize.close(), activity.close()]);
      await catalog.close();
      await git.close();
    },
  };
}
