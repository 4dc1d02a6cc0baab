import type * as api from '@veranda/api';
import { lackOf } from '@veranda/api';
import {
  approveInStages,
  assignStages,
  type Command,
  candidatesOf,
  canSkip,
  continueRollout,
  currentStage,
  deleteStagePlan,
  hasStopped,
  inStageOrder,
  isAtManualGate,
  labelsInUse,
  type Rollout,
  readStagePlans,
  refusalOf,
  repositoriesOf,
  saveStagePlan,
  sightingOf,
  siteStanding,
  stageState,
  summaryOfRollout,
  timesOf,
  versionOf,
} from '@veranda/workflow';
import { ROLLOUT_ROLES } from '../access/permissions';
import type { HeldBackend } from '../access/reader';
import type { Access } from '../access/roles';
import type { HandlersFor } from '../http/api-router';

const UNVOUCHED =
  'Its record was changed with git, or written by a server with another secret, so this one leaves it alone. An approver can check it, and continue to take it over.';

export function rolloutHandlers(backend: HeldBackend): HandlersFor<'Rollouts'> {
  const { rollouts, records, permits, catalog } = backend;

  const view = async (id: string, access: Access): Promise<api.Rollout> => {
    const { rollout, isVouched, ...seen } = await rollouts.inspect(id);
    const { soakEndsAt, deadlineAt } = timesOf(rollout);
    const repositories = repositoriesOf(rollout);
    const refusal = (name: Command['name']): string | null =>
      repositories.map((it) => lackOf(ROLLOUT_ROLES[name], access.roleIn(it), it)).find(Boolean) ??
      refusalOf(rollout, name, isVouched) ??
      null;
    const stages = rollout.stages.map((stage): api.RolloutStage => {
      const { gate, soakSeconds, tolerance, deadlineSeconds } = stage;
      const sites = stage.sites.map((site): api.RolloutSite => {
        const { id, version, name, isSkipped = false } = site;
        const standing = siteStanding(rollout, stage, site, sightingOf(seen, site));
        const now = standing.state === 'changed' ? catalog.findRevision(id)?.stored : undefined;
        return {
          id,
          version,
          name,
          isSkipped,
          ...standing,
          canSkip: canSkip(rollout, site),
          hasStoppedIt: hasStopped(rollout, site),
          newVersion: now?.lifecycle === 'Proposed' ? now.version : null,
        };
      });
      return { ...stageSummary(rollout, stage), gate, soakSeconds, tolerance, deadlineSeconds, sites };
    });
    return {
      ...summaryView(rollout),
      summary: summaryOfRollout(rollout, seen),
      version: versionOf(rollout),
      message: rollout.message ?? null,
      rollBackOnFailure: rollout.rollsBackOnFailure,
      soakEndsAt: soakEndsAt === undefined ? null : timeOf(soakEndsAt),
      deadlineAt: deadlineAt === undefined ? null : timeOf(deadlineAt),
      isSimulated: [...seen.sites.values()].some(({ isSimulated }) => isSimulated),
      problem: isVouched || refusalOf(rollout, 'abort', false) ? null : UNVOUCHED,
      refusals: {
        continue: refusal('continue'),
        pause: refusal('pause'),
        skip: refusal('skip'),
        abort: refusal('abort'),
        'roll-back': refusal('roll-back'),
      },
      stages,
      events: rollout.events.map(({ at, text, by = null }) => ({ at: timeOf(at), text, by })),
    };
  };

  const give = async (id: string, command: Command, access: Access): Promise<api.Rollout> => {
    await rollouts.command(id, command, permits.submitterFor(backend, access));
    return view(id, access);
  };

  return {
    'GET /rollouts': async ({ access }) => ({
      items: (await rollouts.list()).filter((it) => repositoriesOf(it).every(access.sees)).map(summaryView),
    }),
    'POST /rollouts': async ({ body, access }) =>
      view(await approveInStages(backend, body, permits.submitterFor(backend, access)), access),
    'POST /rollouts/plan': async ({ body }) => {
      const candidates = await candidatesOf(backend, body.revisions);
      const { stages, rest } = assignStages(candidates, body.stages);
      const named = (some: typeof rest): api.AnswerOf<'POST /rollouts/plan'>['rest'] =>
        some.map(({ id, name, unknownHealth }) => ({ id, name, unknownHealth }));
      const environments = inStageOrder(candidates.flatMap((it) => it.environments));
      return { stages: stages.map(named), rest: named(rest), labels: labelsInUse(candidates), environments };
    },
    'GET /rollouts/:id': ({ params, access }) => view(params.id, access),
    'POST /rollouts/:id/continue': async ({ params, body, access }) => {
      await continueRollout(backend, params.id, body, permits.submitterFor(backend, access));
      return view(params.id, access);
    },
    'POST /rollouts/:id/pause': ({ params, access }) => give(params.id, { name: 'pause' }, access),
    'POST /rollouts/:id/skip': ({ params, body, access }) => give(params.id, { name: 'skip', ...body }, access),
    'POST /rollouts/:id/abort': ({ params, access }) => give(params.id, { name: 'abort' }, access),
    'POST /rollouts/:id/roll-back': ({ params, access }) => give(params.id, { name: 'roll-back' }, access),
    'GET /stage-plans': async () => ({ items: readStagePlans(await records.read()) }),
    'POST /stage-plans': async ({ body, actor }) => {
      await saveStagePlan(records, body, actor);
      return body;
    },
    'DELETE /stage-plans/:name': ({ params, actor }) => deleteStagePlan(records, params.name, actor),
  };
}

function summaryView(rollout: Rollout): api.RolloutSummary {
  const { id, title, by, createdAt, state, stages } = rollout;
  return {
    id,
    title,
    by,
    state,
    createdAt: timeOf(createdAt),
    needsPerson: state === 'paused' || state === 'stopped' || isAtManualGate(rollout),
    summary: summaryOfRollout(rollout),
    stage: currentStage(rollout).name,
    stages: stages.map((stage) => stageSummary(rollout, stage)),
  };
}

function stageSummary(rollout: Rollout, stage: Rollout['stages'][number]): api.RolloutSummary['stages'][number] {
  const published = stage.sites.filter(({ progress }) =>
    ['published', 'undoing', 'not-undone', 'left'].includes(progress),
  );
  return {
    name: stage.name,
    state: stageState(rollout, stage),
    total: stage.sites.length,
    published: published.length,
  };
}

function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
