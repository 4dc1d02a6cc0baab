import { VerandaError } from '@veranda/krm';
import type { CheckDeps } from '../../checks/list/check';
import type { JobSubmitter } from '../../jobs/jobs';
import { type Approval, admit } from './admit';
import { sitesNamed } from './commands';
import type { Site, Stage } from './rollout';
import type { Rollouts } from './rollouts';

export interface Gate extends Pick<Stage, 'gate'> {
  readonly soakSeconds?: number | undefined;
  /** A number of sites, or a share such as `5%`, which is rounded down. */
  readonly tolerance?: number | string | undefined;
  readonly deadlineSeconds?: number | undefined;
}

export interface RolloutRequest extends Pick<Approval, 'acknowledge'> {
  readonly title: string;
  readonly message?: string | undefined;
  readonly rollBackOnFailure?: boolean | undefined;
  readonly stages: readonly (Gate & Pick<Stage, 'name'> & Pick<Approval, 'revisions'>)[];
}

type Deps = CheckDeps & { readonly rollouts: Rollouts };

const DEADLINE_SECONDS = 3600;

/** Approves these versions once. Gives the rollout's id. */
export async function approveInStages(deps: Deps, request: RolloutRequest, approver: JobSubmitter): Promise<string> {
  const { title, message, acknowledge, rollBackOnFailure = false } = request;
  refuseDoubleNames(request.stages);
  const revisions = request.stages.flatMap((stage) => stage.revisions);
  const admitted = await admit(deps, { revisions, acknowledge, actor: approver.actor });
  const sites = new Map(admitted.sites.map((site) => [site.id, site]));
  const stages = request.stages.map(
    ({ name, gate, revisions: own, soakSeconds = 0, tolerance = 0, deadlineSeconds = DEADLINE_SECONDS }): Stage => ({
      name,
      gate,
      soakSeconds,
      deadlineSeconds,
      tolerance:
        typeof tolerance === 'number' ? tolerance : Math.floor((Number.parseFloat(tolerance) * own.length) / 100),
      sites: own.map(({ id }) => sites.get(id) as Site),
    }),
  );
  const asked = { title, message, stages, acknowledge: [...admitted.risks], rollsBackOnFailure: rollBackOnFailure };
  return deps.rollouts.create(asked, approver);
}

/** `revisions` are new versions of sites that have changed since the approval. */
export async function continueRollout(
  deps: Deps,
  id: string,
  {
    version,
    revisions = [],
    acknowledge,
  }: Partial<Omit<Approval, 'actor'>> & { readonly version?: string | undefined },
  approver: JobSubmitter,
): Promise<void> {
  sitesNamed(
    await deps.rollouts.get(id),
    revisions.map((it) => it.id),
  );
  const renewal =
    revisions.length > 0 ? await admit(deps, { revisions, acknowledge, actor: approver.actor }) : undefined;
  await deps.rollouts.command(id, { name: 'continue', version }, approver, renewal);
}

export function refuseDoubleNames(stages: readonly Pick<Stage, 'name'>[]): void {
  const double = stages.find(({ name }, at) => stages.findIndex((other) => other.name === name) < at);
  if (double) throw new VerandaError('invalid', 'bad-request', `Two stages are named ${double.name}. Rename one.`);
}
