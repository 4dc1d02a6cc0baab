import { groupBy, messageOf, stringifyYaml } from '@veranda/krm';
import type { Revision } from '../../catalog/revision';
import { APPROVER, AUTHOR, Harness } from '../harness';
import { Colleague } from './colleague';
import { Dice } from './dice';
import { type Release, SiteLedger } from './ledger';
import { type Blueprint, nextBlueprint, textsOfBlueprint, Values } from './package-texts';
import { type Push, Pushes } from './pushes';
import { SiteTeam } from './site';

export interface Outcome {
  readonly faults: string[];
  /** How often each kind of step was taken. */
  readonly counts: Record<string, number>;
}

interface Lineage {
  readonly blueprints: Blueprint[];
  readonly revisions: Revision[];
}

const ROUNDS = 10;
const CLOSING_ROUNDS = 2;
const BLUEPRINT_REVISIONS = 4;

const WEIGHTS = {
  edit: 5,
  editTogether: 3,
  copy: 1,
  upgrade: 6,
  propose: 2,
  approve: 9,
  reject: 1,
  discard: 1,
  rollBack: 4,
  deleteLatest: 1,
  remove: 0.5,
  hotfix: 4,
  pushToDraft: 2,
  leak: 1,
};
type Step = keyof typeof WEIGHTS;
const STEPS = Object.entries(WEIGHTS).flatMap(([step, weight]) => Array<Step>(2 * weight).fill(step as Step));

/**
 * Runs a random sequence at each of `sites`, which are numbers. They share one repository and take their steps in
 * rounds, so their writes race and share pushes, and a force-push hits them all.
 */
export async function runSequences(seed: string, sites: readonly number[]): Promise<Outcome> {
  const veranda = await Harness.start();
  try {
    return await (await World.open(veranda, seed, sites)).run();
  } finally {
    await veranda.deps.close();
  }
}

class World {
  readonly #outcome: Outcome = { faults: [], counts: {} };
  readonly #values = new Values();
  readonly #dice: Dice;
  readonly #colleague: Colleague;
  readonly #pushes: Pushes;
  /** A sequence ends at its first fault. */
  #sites: SiteTeam[] = [];
  #rollouts: { site: SiteTeam; to: Revision }[] = [];
  #rollBacks: { site: SiteTeam; release: Release }[] = [];
  #additions: SiteTeam[] = [];

  private constructor(
    private readonly veranda: Harness,
    private readonly seed: string,
    remote: string,
  ) {
    this.#dice = new Dice(seed);
    this.#colleague = new Colleague(remote);
    this.#pushes = new Pushes(this.#colleague);
  }

  static async open(veranda: Harness, seed: string, numbers: readonly number[]): Promise<World> {
    await veranda.register('blueprints');
    const world = new World(veranda, seed, await veranda.register('sites', { deployment: true }));
    const [plain, built] = await Promise.all([world.#publishBlueprint('plain'), world.#publishBlueprint('built')]);
    world.#sites = numbers.map((number) => world.#newSite(number, number % 4 === 0 ? built : plain));
    return world;
  }

  async run(): Promise<Outcome> {
    await this.#round(() => 'approve');
    await this.#round(() => 'approve');
    for (let round = 0; round < ROUNDS; round++) await this.#round(({ options }) => options.dice.pick(STEPS) as Step);
    for (let round = 0; round < CLOSING_ROUNDS; round++) await this.#round(() => 'approve');
    this.#outcome.faults.push(...this.veranda.logged.map(({ message, err }) => `${message}: ${messageOf(err)}`));
    return this.#outcome;
  }

  async #round(stepOf: (site: SiteTeam) => Step): Promise<void> {
    const { veranda } = this;
    veranda.clock.advance(60);
    const pushes: Push[] = [];
    const take = (site: SiteTeam): Promise<void> =>
      site.attempt(() => this.#take(site, stepOf(site), pushes)).catch((error) => this.#fail(site, error.stack));
    await Promise.all(this.#sites.map(take));
    this.#colleague.pull();
    this.#judgeApprovals();
    await this.#runBulkSteps();
    await veranda.deps.variants.refresh();
    this.#followDrafts();

    await this.#pushes.make(pushes.filter(({ site }) => this.#sites.includes(site)));
    if (this.#dice.chance(0.3)) this.#pushes.purge();
    // Otherwise Veranda learns of the pushes only when it next writes.
    if (this.#dice.chance(0.5)) await veranda.deps.variants.refresh().then(() => this.#followDrafts());
  }

  async #take(site: SiteTeam, step: Step, pushes: Push[]): Promise<unknown> {
    const { isVariant, dice, upstreams, ledger } = site.options;
    if (!site.branch && site.open.length === 0) return isVariant ? this.#additions.push(site) : site.clone();
    switch (step) {
      case 'edit':
        return site.edit(AUTHOR);
      case 'propose':
        return site.advance('Proposed');
      case 'approve':
        return site.advance('Published');
      case 'hotfix':
      case 'pushToDraft':
      case 'leak':
        return pushes.push({ site, kind: step });
      case 'upgrade':
        return isVariant ? this.#rollouts.push({ site, to: dice.pick(upstreams) as Revision }) : site.upgrade();
      case 'rollBack': {
        const release = isVariant && dice.chance(0.7) ? dice.pick(ledger.releases.slice(1)) : undefined;
        return release ? this.#rollBacks.push({ site, release }) : site.rollBack();
      }
      default:
        return site[step]();
    }
  }

  #judgeApprovals(): void {
    const approved = this.#sites.filter((site) => site.approved !== undefined);
    const deployed = this.#colleague.deployed(approved.map(({ name }) => name));
    if (approved.length > 0 && this.#pushes.isPurgeUndone()) this.#outcome.faults.push('A purged commit is back.');
    for (const site of approved) {
      const [{ ledger }, id = '', now] = [site.options, site.approved, deployed.get(site.name)];
      const [{ isRollBack }, before] = [ledger.draft(id), ledger.upstream];
      site.approved = undefined;
      const faults = now ? ledger.approve(id, now) : [];
      if (isRollBack && site.wanted === before && now) site.wanted = now.upstream;
      if (faults.length > 0) this.#fail(site, `${faults.join(' ')}\n${now?.output}`);
    }
  }

  async #runBulkSteps(): Promise<void> {
    const { veranda } = this;
    const yaml = this.#additions.splice(0).map(variantYaml).join('---\n');
    if (yaml !== '') await veranda.deps.variants.apply({ yaml }, AUTHOR);

    for (const [to, group] of groupBy(this.#rollouts.splice(0), ({ to }) => to)) {
      const known = group.filter(({ site }) => veranda.deps.variants.find(site.name));
      if (known.length > 0)
        await veranda.runJob({ action: 'rollout', to: to.id, variants: known.map(({ site }) => site.name) });
      for (const { site } of known) {
        site.wanted = to.stored.revision;
        site.note('rollout', to.label);
      }
    }

    const rollBacks = this.#rollBacks.splice(0);
    if (rollBacks.length === 0) return;
    const revisions = rollBacks.map(({ site, release }) => ({ variant: site.name, id: release.id, version: '' }));
    const { items } = await veranda.runJob({ action: 'rollback', revisions }, APPROVER);
    for (const [at, { site, release }] of rollBacks.entries()) {
      const { revision, message } = items[at] ?? {};
      if (site.open.some(({ id }) => id === revision)) site.rolledBack(revision as string, [release]);
      else site.note('refused', message);
    }
  }

  /** The reconciler makes and discards drafts too, but must never discard a person's work. */
  #followDrafts(): void {
    for (const site of this.#sites) {
      const { ledger } = site.options;
      const open = site.open.map(({ id }) => id);
      for (const [id, { hasWork }] of ledger.drafts) {
        if (open.includes(id)) continue;
        if (hasWork) this.#fail(site, `${id} is gone, with someone's work in it.`);
        ledger.drafts.delete(id);
      }
      for (const id of open) if (id.includes('packagevariant')) ledger.draft(id).upstreams.add(site.wanted);
    }
  }

  #fail(site: SiteTeam, fault: string): void {
    this.#sites = this.#sites.filter((other) => other !== site);
    this.#outcome.faults.push([`Seed ${this.seed}, ${site.name}: ${fault}`, ...site.steps].join('\n  '));
  }

  async #publishBlueprint(name: 'plain' | 'built'): Promise<Lineage> {
    const dice = new Dice(`${this.seed} ${name}`);
    const lineage: Lineage = { blueprints: [], revisions: [] };
    for (let count = 0; count < BLUEPRINT_REVISIONS; count++)
      lineage.blueprints.push(nextBlueprint(dice, this.#values, lineage.blueprints.at(-1), name === 'built'));
    for (const [at, blueprint] of lineage.blueprints.entries()) {
      const from = lineage.revisions.at(-1)?.id;
      const draft = await this.veranda.create(
        `blueprints/${name}/r${at + 1}`,
        from ? { type: 'copy', from } : undefined,
      );
      lineage.revisions.push(await this.veranda.publish(draft, textsOfBlueprint(blueprint)));
    }
    return lineage;
  }

  #newSite(number: number, { blueprints, revisions }: Lineage): SiteTeam {
    const { counts } = this.#outcome;
    return new SiteTeam({
      veranda: this.veranda,
      name: `site-${number}`,
      isVariant: number % 3 === 0,
      upstreams: revisions,
      dice: new Dice(`${this.seed} ${number}`),
      values: this.#values,
      ledger: new SiteLedger(this.#values, blueprints),
      count(event): void {
        counts[event] = (counts[event] ?? 0) + 1;
      },
    });
  }
}

function variantYaml(site: SiteTeam): string {
  const { stored } = site.options.upstreams[site.wanted - 1] as Revision;
  return stringifyYaml({
    apiVersion: 'config.porch.kpt.dev/v1alpha1',
    kind: 'PackageVariant',
    metadata: { name: site.name },
    spec: {
      upstream: { repo: 'blueprints', package: stored.package, revision: stored.revision },
      downstream: { repo: 'sites', package: site.name },
    },
  });
}
