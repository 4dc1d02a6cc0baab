// Two real drivers play hours of a rollout in seconds. Git, the job runner and the clusters are simulated.

import type { Files } from '@veranda/krm';
import { type ControlRepository, digestOf } from '@veranda/store';
import { expect, it } from 'vitest';
import { isUnfinished, JOB_FORMAT, type JobRecord, readJobs, withJob } from '../../jobs/job-record';
import { APPROVER, submitterOf, TestClock } from '../../testing/harness';
import { Dice } from '../../testing/model/dice';
import type { Sighting } from './advance';
import { isAtManualGate, type Stage } from './rollout';
import { readRollouts } from './rollout-records';
import { Rollouts } from './rollouts';

const SIZES = [10, 190, 1800, 8000];
const TICK_SECONDS = 20;
const SOAK_TICKS = 6;
const MANUAL = 1;
const SEED = process.env.SEED ?? '1';

const stages = SIZES.map(
  (size, at): Stage => ({
    name: `stage-${at}`,
    gate: at === MANUAL ? 'manual' : 'healthy',
    soakSeconds: SOAK_TICKS * TICK_SECONDS,
    deadlineSeconds: 7200,
    tolerance: Math.floor(size / 200),
    sites: Array.from({ length: size }, (_, number) => `r.s${at}-${number}.new`).map((id) => ({
      id,
      name: id,
      version: '1',
      progress: 'waiting',
    })),
  }),
);
const stageOf = (id: string) => Number(/s(\d)-/.exec(id)?.[1]);

class World {
  readonly clock = new TestClock();
  files: Files = new Map();
  /** By site, the tick at which it was published. */
  readonly published = new Map<string, number>();
  /** By site, the tick until which it is not well. */
  readonly flaps = new Map<string, { until: number; state: Sighting['state'] }>();
  /** For each stage, at each tick, the sites that were not healthy. Undefined while no replica ran. */
  readonly history: (string[][] | undefined)[] = [];
  readonly opened = new Set<number>();
  readonly counts = { kills: 0, lostAnswers: 0, lostRaces: 0, outages: 0, flaps: 0 };
  tick = 0;

  constructor(readonly dice: Dice) {}

  stateOf(id: string): Sighting['state'] {
    const [since, flap] = [this.published.get(id), this.flaps.get(id)];
    if (since === undefined) return 'proposed';
    if (this.tick - since < 2) return 'syncing';
    return flap && flap.until > this.tick ? flap.state : 'healthy';
  }

  /** Some sites flap at any time, and now and then more than a stage tolerates. */
  shake(current: Stage) {
    const many = this.dice.chance(0.12) ? current.tolerance + 1 : Number(this.dice.chance(0.1));
    for (let count = 0; count < many; count++, this.counts.flaps++) {
      const state = this.dice.pick(['syncing', 'unknown', 'unknown', 'failed'] as const)!;
      this.flaps.set(this.dice.pick(current.sites)!.id, { until: this.tick + 2, state });
    }
  }

  /** Told from the sites' true history alone. */
  hasPassed(at: number): boolean {
    if (at === MANUAL) return this.opened.has(at);
    return this.history.some((_, end) => {
      const window = this.history.slice(Math.max(end - SOAK_TICKS, 0), end + 1);
      const unwell = new Set(window.flatMap((tick) => tick?.[at] ?? []));
      return window.length > SOAK_TICKS && window.every(Boolean) && unwell.size <= stages[at]!.tolerance;
    });
  }

  /** Works on each job for a while. A runner that is killed has published, and stored nothing. */
  runJobs() {
    for (const job of readJobs(this.files).filter(isUnfinished)) {
      const wave = new Set(job.items.filter(({ state }) => state === 'waiting').slice(0, 3000));
      for (const { variant: id } of wave) {
        expect(stageOf(id) === 0 || this.opened.has(stageOf(id) - 1), `${id} at tick ${this.tick}`).toBe(true);
        if (!this.published.has(id)) this.published.set(id, this.tick);
      }
      const items = job.items.map((item) => (wave.has(item) ? { ...item, state: 'done' as const } : item));
      if (this.dice.chance(0.3)) this.counts.kills++;
      else this.files = withJob(this.files, { ...job, items });
    }
  }

  /** No job may be stored for a stage before its gate, nor for a site that is published or in another's hands. */
  write(files: Files) {
    const known = new Set(readJobs(this.files).map(({ id }) => id));
    for (const { items } of readJobs(files).filter(({ id }) => !known.has(id))) {
      const at = stageOf(items[0]!.variant);
      if (at > 0) expect(this.hasPassed(at - 1), `the gate before stage ${at} at tick ${this.tick}`).toBe(true);
      if (at > 0) this.opened.add(at - 1);
      expect(items.filter(({ variant }) => this.published.has(variant) || stageOf(variant) !== at)).toEqual([]);
      const inHand = readJobs(this.files)
        .filter(isUnfinished)
        .flatMap((job) => job.items);
      expect(inHand.filter(({ variant }) => !this.published.has(variant))).toEqual([]);
    }
    this.files = files;
  }
}

class Killed extends Error {}

/** Its copy of the records is as old as its last write or refresh. */
function startReplica(world: World, faults: unknown[]) {
  let seen = world.files;
  const replica = {
    isMortal: false,
    refresh() {
      seen = world.files;
    },
    rollouts: undefined as unknown as Rollouts,
  };
  const records = {
    read: async () => seen,
    refresh: async () => replica.refresh(),
    watch: () => () => undefined,
    isOwnWrite: async () => true,
    async update(_by: unknown, _message: string, change: (files: Files) => Files) {
      if (replica.isMortal && world.dice.chance(0.3)) throw new Killed();
      const files = change(world.files);
      if (files === world.files) world.counts.lostRaces++;
      world.write(files);
      if (replica.isMortal && world.dice.chance(0.3) && ++world.counts.lostAnswers) throw new Killed();
      replica.refresh();
      return files;
    },
  };
  replica.rollouts = new Rollouts({
    records: records as unknown as ControlRepository,
    clock: world.clock,
    log: { error: ({ err }) => void (err instanceof Killed ? world.counts.kills++ : faults.push(err)) },
    sign: (text) => digestOf([text]),
    observe: async (sites) => new Map(sites.map(({ id }) => [id, { state: world.stateOf(id), message: '' }])),
    withoutApprovals: (files) => files,
    jobs: {
      prepare: async (id, request): Promise<JobRecord> => ({
        ...{ format: JOB_FORMAT, id, title: '', by: APPROVER, isCancelled: false, claim: null, resumes: 0 },
        startedAt: new Date(world.clock.now()).toISOString(),
        request: { action: request.action },
        items: (request as { revisions: { id: string }[] }).revisions.map((it) => ({
          variant: it.id,
          state: 'waiting',
          message: '',
        })),
      }),
    },
  });
  replica.rollouts.start(
    async () => submitterOf(APPROVER),
    () => false,
  );
  return replica;
}

it('starts no stage of 10,000 sites before its gate, through kills, outages and flapping health', async () => {
  const [world, faults] = [new World(new Dice(SEED)), [] as unknown[]];
  const { dice, counts } = world;
  const replicas = [startReplica(world, faults), startReplica(world, faults)];
  const approver = submitterOf(APPROVER);
  const asked = { title: 'All', stages, acknowledge: [], rollsBackOnFailure: false };
  const id = await replicas[0]!.rollouts.create(asked, approver);
  const record = () => readRollouts(world.files)[0]!.rollout;

  for (let down = 0; record().state !== 'succeeded'; world.tick++, world.clock.advance(TICK_SECONDS)) {
    expect(world.tick).toBeLessThan(2000);
    world.shake(stages[record().current]!);
    if (down === 0 && (dice.chance(0.02) || world.tick === 7))
      [down, counts.outages] = [SOAK_TICKS + 2, counts.outages + 1];
    if (down > 0) {
      down--;
      world.history.push(undefined);
      continue;
    }
    world.runJobs();
    world.history.push(
      stages.map(({ sites }) => sites.flatMap((it) => (world.stateOf(it.id) === 'healthy' ? [] : it.id))),
    );

    // One may be behind and may die at any write. The other races it, and survives this tick.
    const [mortal, steady] = dice.chance(0.5) ? [0, 1] : [1, 0];
    const kills = counts.kills;
    replicas[mortal]!.isMortal = true;
    replicas[steady]!.refresh();
    await Promise.all(replicas.map(({ rollouts }) => rollouts.pass()));
    replicas[mortal]!.isMortal = false;
    if (counts.kills > kills) {
      await replicas[mortal]!.rollouts.close();
      replicas[mortal] = startReplica(world, faults);
    }
    expect(faults).toEqual([]);

    const now = record();
    const wantsOn = now.state === 'stopped' || now.state === 'paused' || isAtManualGate(now);
    if (!dice.chance(wantsOn ? 0.5 : 0.02) || now.state === 'succeeded') continue;
    if (isAtManualGate(now)) world.opened.add(now.current);
    await dice.pick(replicas)!.rollouts.command(id, { name: wantsOn ? 'continue' : 'pause' }, approver);
  }
  await Promise.all(replicas.map(({ rollouts }) => rollouts.close()));

  expect([world.published.size, world.hasPassed(SIZES.length - 1)]).toEqual([10_000, true]);
  expect(Object.entries(counts).filter(([, count]) => count === 0)).toEqual([]);
});
