import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostFinder } from '@veranda/git-hosts';
import { computeHere, textsOf } from '@veranda/krm';
import { Kustomize, kustomizeSettingsSchema } from '@veranda/kustomize';
import { renderPackage } from '@veranda/render';
import {
  type Actor,
  type ControlRepository,
  type CredentialSettings,
  digestOf,
  GitCache,
  GitCredentials,
} from '@veranda/store';
import { bareRepository, scratchFolder } from '@veranda/testing';
import { onTestFinished } from 'vitest';
import type { Intent } from '../catalog/intent';
import { READS_ALL, type Reader } from '../catalog/reader';
import { type Registration, registerRepository } from '../catalog/registration';
import type { Revision } from '../catalog/revision';
import { Clusters } from '../clusters/clusters';
import type { Connection } from '../clusters/connection';
import { withoutMergeRecord } from '../files/plain-files';
import type { JobSubmitter, JobView } from '../jobs/jobs';
import { createDraft, type DraftSource } from '../revisions/drafts/create-draft';
import { saveEdits } from '../revisions/drafts/save-edits';
import { approve, propose } from '../revisions/review/lifecycle';
import type { JobRequest } from '../rollouts/actions/actions';
import type { SimulatedHealth } from '../rollouts/staged/observe';
import { createWorkflow, type Workflow } from '../workflow';

export const AUTHOR: Actor = { name: 'Site team', email: 'site@example.com' };
export const APPROVER: Actor = { name: 'Platform team', email: 'platform@example.com' };

/** From the build. A test's process soon holds so much memory that starting git from it takes longer than git runs. */
const LAUNCHER = new URL('../../../../dist/git-launcher.js', import.meta.url);

type Texts = Record<string, string | null>;

export interface HarnessOptions {
  /** Another harness's, to be a replica of it. */
  readonly controlUrl?: string;
  readonly separateApprover?: boolean;
  readonly credentials?: readonly CredentialSettings[];
  readonly controlCredential?: string;
  readonly clusters?: readonly Connection[];
  readonly allowedHosts?: string[] | undefined;
  readonly refreshSeconds?: number;
  readonly health?: SimulatedHealth;
}

/** A clock that stands still until it is moved. It starts at the real time, which plain git commits carry. */
export class TestClock {
  #time = Date.now();

  now(): number {
    return this.#time;
  }

  advance(seconds: number): void {
    this.#time += seconds * 1000;
  }
}

/** The whole workflow in this process, on real bare repositories. Nothing is polled: call `refresh` after a push. */
export class Harness {
  readonly clock = new TestClock();
  /** What went wrong in the background. */
  readonly logged: { readonly message: string; readonly err: unknown }[] = [];
  /** The emails of those who have lost their roles. */
  readonly dismissed = new Set<string>();
  readonly controlUrl: string;
  /** As someone who may read everything. */
  readonly deps: Workflow & { readonly reader: Reader };

  private constructor(options: HarnessOptions) {
    const { controlUrl = bareRepository(), separateApprover = false, allowedHosts } = options;
    const { clock } = this;
    const folder = scratchFolder();
    const git = new GitCache(join(folder, 'cache'), { clock, launcherScript: LAUNCHER });

    const placeOf = (): never => {
      throw new Error('The harness has no cluster.');
    };
    const credentials = new GitCredentials(options.credentials ?? [], { placeOf, ignoresUnknown: true });
    const controlCredential =
      options.controlCredential === undefined ? undefined : credentials.named(options.controlCredential);
    const open = (branch: string): ControlRepository => git.openControl({ url: controlUrl, branch }, controlCredential);
    this.controlUrl = controlUrl;
    const workflow = createWorkflow({
      git,
      clock,
      log: { error: ({ err }, message) => void this.logged.push({ message, err }) },
      render: renderPackage,
      compute: computeHere,
      credentials,
      kustomize: new Kustomize({
        git,
        settings: kustomizeSettingsSchema.parse({ allowedHosts, refreshSeconds: options.refreshSeconds }),
      }),
      clusters: new Clusters({
        configured: options.clusters ?? [],
        savedIn: undefined,
        kubeconfig: [],
        checkEveryMs: 60_000,

        userOf: () => undefined,
      }),
      control: open('main'),
      controlBranch: { url: controlUrl, branch: 'main', credential: controlCredential },
      hostFinder: hostFinder({ clock }),
      proofs: { make: (text) => digestOf([text]), holds: (proof, text) => proof === digestOf([text]) },
      sign: (text) => digestOf([text]),
      simulatedHealth: options.health,
      publicUrl: new URL('https://veranda.example.com'),
      records: open('veranda-records'),
      needsSeparateApprover: separateApprover,
      publish: () => undefined,
    });
    this.deps = { ...workflow, reader: READS_ALL };
  }

  /** The caller closes `deps`. */
  static async start(options: HarnessOptions = {}): Promise<Harness> {
    const harness = new Harness(options);
    await harness.deps.start(async (permit) => {
      const { actor } = JSON.parse(permit);
      return harness.dismissed.has(actor.email) ? undefined : submitterOf(actor);
    });
    return harness;
  }

  /** Registers `url`, by default a new empty repository, and returns it. */
  async register(name: string, { url = bareRepository(), ...rest }: Partial<Registration> = {}): Promise<string> {
    await registerRepository(this.deps, { ...rest, name, url }, APPROVER);
    return url;
  }

  async refresh(): Promise<void> {
    const { catalog, publisher } = this.deps;
    await catalog.refresh();
    await Promise.all(catalog.repositories.map((repository) => publisher.refresh(repository)));
  }

  /** As it is now. */
  revision(id: string): Promise<Revision> {
    return this.deps.catalog.revision(id);
  }

  /** `name` is `repository/package/workspace`. */
  create(name: string, source: DraftSource = { type: 'init' }, actor: Actor = AUTHOR): Promise<Revision> {
    const [repository = '', ...rest] = name.split('/');
    const place = { repository, package: rest.slice(0, -1).join('/'), workspace: rest.at(-1) ?? '' };
    return createDraft(this.deps, { ...place, source }, actor);
  }

  async texts(revision: Revision): Promise<Record<string, string>> {
    return textsOf(withoutMergeRecord(await revision.files()));
  }

  save(draft: Revision, files: Texts, actor: Actor = AUTHOR): Promise<Revision> {
    return saveEdits(this.deps, { ...intentOf(draft, actor), files });
  }

  /** Saves the draft with the first `old` in a file replaced. */
  async replace(draft: Revision, path: string, old: string, replacement: string): Promise<Revision> {
    const text = (await this.texts(draft))[path];
    if (!text?.includes(old)) throw new Error(`${path} lacks "${old}":\n${text}`);
    return this.save(draft, { [path]: text.replace(old, replacement) });
  }

  /** Saves `files`, if any, then proposes and approves, whatever the risks. */
  async publish(draft: Revision, files?: Texts): Promise<Revision> {
    const proposal = await propose(this.deps, intentOf(files ? await this.save(draft, files) : draft));
    return approve(this.deps, { ...intentOf(proposal, APPROVER), acknowledge: 'all' });
  }

  /** Answers once the job has ended. */
  async runJob(request: JobRequest, actor: Actor = APPROVER): Promise<JobView> {
    const { jobs } = this.deps;
    let job = await jobs.submit(request, submitterOf(actor));
    while (job.state === 'running') job = await sleep(10).then(() => jobs.get(job.id));
    return job;
  }
}

/** A harness that is closed when the test ends. */
export async function startHarness(options?: HarnessOptions): Promise<Harness> {
  const harness = await Harness.start(options);
  onTestFinished(() => harness.deps.close());
  return harness;
}

export function intentOf({ id, stored }: Revision, actor: Actor = AUTHOR): Intent {
  return { id, version: stored.version, actor };
}

/** Its permits are not sealed, as a server's are. */
export function submitterOf(actor: Actor): JobSubmitter {
  return { actor, reader: READS_ALL, permitFor: async () => JSON.stringify({ actor, id: randomUUID() }) };
}
