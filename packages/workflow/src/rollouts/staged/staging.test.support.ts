import type { Actor } from '@veranda/store';
import { expect } from 'vitest';
import type { Revision } from '../../catalog/revision';
import { APPROVER, type Harness, submitterOf } from '../../testing/harness';
import { siteStanding, summaryOfRollout } from '../../views/rollout';
import { sightingOf } from './advance';
import { approveInStages, type Gate, type RolloutRequest } from './approve-in-stages';
import type { Command } from './commands';
import type { Rollout } from './rollout';

export type StageOf = readonly [name: string, revisions: readonly Revision[], gate?: Partial<Gate>];

/** One rollout, as a replica shows it. */
export class Staged {
  constructor(
    readonly veranda: Harness,
    readonly id: string,
  ) {}

  /** A gate is `healthy` unless it says otherwise. */
  static async approve(
    veranda: Harness,
    stages: readonly StageOf[],
    more: Partial<RolloutRequest> = {},
  ): Promise<Staged> {
    const request = {
      title: 'Web 2',
      ...more,
      stages: stages.map(([name, revisions, gate]) => ({
        name,
        gate: 'healthy' as const,
        ...gate,
        revisions: revisions.map(({ id, stored }) => ({ id, version: stored.version })),
      })),
    };
    return new Staged(veranda, await approveInStages(veranda.deps, request, submitterOf(APPROVER)));
  }

  /** After a pass: its state and its summary. */
  async standing(): Promise<string> {
    await this.veranda.deps.rollouts.pass();
    const { rollout, sites } = await this.veranda.deps.rollouts.inspect(this.id);
    return `${rollout.state}: ${summaryOfRollout(rollout, { sites })}`;
  }

  async comesTo(standing: RegExp): Promise<void> {
    await expect.poll(() => this.standing(), { timeout: 100_000 }).toMatch(standing);
    expect(this.veranda.logged).toEqual([]);
  }

  /** By name, each site's state and message. */
  async sites(): Promise<Record<string, string>> {
    const { rollout, ...seen } = await this.veranda.deps.rollouts.inspect(this.id);
    const entries = rollout.stages.flatMap((stage) =>
      stage.sites.map((site) => {
        const { state, message } = siteStanding(rollout, stage, site, sightingOf(seen, site));
        return [site.name.split('/').at(-1), `${state} ${message}`.trim()];
      }),
    );
    return Object.fromEntries(entries);
  }

  record(): Promise<Rollout> {
    return this.veranda.deps.rollouts.get(this.id);
  }

  give(command: Command | Exclude<Command['name'], 'skip'>, actor: Actor = APPROVER): Promise<void> {
    const whole = typeof command === 'string' ? ({ name: command } as Command) : command;
    return this.veranda.deps.rollouts.command(this.id, whole, submitterOf(actor));
  }
}
