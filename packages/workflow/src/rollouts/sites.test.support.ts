import { git } from '@veranda/testing';
import type { Registration } from '../catalog/registration';
import type { Revision } from '../catalog/revision';
import { APPROVER, AUTHOR, type Harness, type HarnessOptions, startHarness } from '../testing/harness';
import { openRevision, type VariantStatus } from '../variants/desired/variant-source';
import type { NamedRevisions } from './actions/targets';

export const SETTINGS = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  image: good
  limit: small
  owner: nobody
`;

export function setYaml(target: string): string {
  return `apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: all
spec:
  upstream: { repo: blueprints, package: web, revision: 1, workspaceName: first }
  targets:
    - ${target}
`;
}

export const listing = (...names: string[]): string =>
  `repositories: [{ name: sites, packageNames: [${names.join(', ')}] }]`;

export const variantAt = (site: string): string => `all-sites-${site}`;

/** Sites that have published the blueprint `web v1`, and a `web v2` that changes the image. */
export class Sites {
  private constructor(
    readonly veranda: Harness,
    readonly remote: string,
    readonly update: Revision,
  ) {}

  static async open(
    yaml: string,
    options?: HarnessOptions,
    sites: Partial<Registration> = {},
    folder?: string,
  ): Promise<Sites> {
    const veranda = await startHarness(options);
    await veranda.register('blueprints');
    const remote = await veranda.register('sites', { labels: { tier: 'edge' }, ...sites });
    const first = await veranda.publish(await veranda.create('blueprints/web/first'), { 'settings.yaml': SETTINGS });
    const second = await veranda.create('blueprints/web/second', { type: 'copy', from: first.id });
    const update = await veranda.publish(await veranda.replace(second, 'settings.yaml', 'image: good', 'image: bad'));
    await veranda.deps.variants.apply({ yaml }, AUTHOR);
    const opened = new Sites(veranda, folder ?? remote, update);
    await opened.publishAll();
    return opened;
  }

  reconciled(): Promise<VariantStatus[]> {
    return this.veranda.deps.variants.refresh();
  }

  async status(site: string): Promise<VariantStatus> {
    await this.reconciled();
    return this.veranda.deps.variants.get(variantAt(site));
  }

  /** Takes the open revision of every site one step, as the buttons of the fleet do. */
  async step(action: 'propose' | 'approve' | 'reject'): Promise<string[]> {
    const lifecycle = action === 'propose' ? 'Draft' : 'Proposed';
    const revisions = (await this.reconciled()).flatMap((status): NamedRevisions['revisions'] => {
      const open = openRevision(status);
      return open?.stored.lifecycle === lifecycle
        ? [{ variant: status.name, id: open.id, version: open.stored.version }]
        : [];
    });
    return this.run({ action, revisions }, action === 'propose' ? AUTHOR : APPROVER);
  }

  async publishAll(): Promise<void> {
    await this.step('propose');
    await this.step('approve');
  }

  async rollOut(to = this.update): Promise<string[]> {
    const variants = (await this.reconciled()).map(({ name }) => name);
    return this.run({ action: 'rollout', to: to.id, variants }, AUTHOR);
  }

  async run(...request: Parameters<Harness['runJob']>): Promise<string[]> {
    return (await this.veranda.runJob(...request)).items.map(({ state, message }) => `${state}: ${message}`);
  }

  /** The values of a site's settings on the branch. */
  deployed(site: string): string {
    const text = git(this.remote, 'show', `main:${site}/settings.yaml`);
    return [...text.matchAll(/^ {2}(?:image|limit|owner): (.*)$/gm)].map(([, value]) => value).join(' ');
  }

  openBranches(): string[] {
    const refs = git(
      this.remote,
      'for-each-ref',
      '--format=%(refname:short)',
      'refs/heads/drafts',
      'refs/heads/proposed',
    );
    return refs.split('\n').filter(Boolean);
  }
}
