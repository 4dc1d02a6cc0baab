import type * as api from '@veranda/api';
import type { AnswerOf, ParsedQueryOf } from '@veranda/api';
import { formatPath, identityLabel, identityOf, isInside, joinPaths, relativeTo, remembered } from '@veranda/krm';
import { deployedBy } from '@veranda/policy';
import type { Target } from '@veranda/targets';
import {
  compareTargets,
  describeImpact,
  findingsOfTargets,
  findTargets,
  graphOf,
  type ImpactGroup,
  impactBetween,
  impactedTargets,
  indexOfRevision,
  inStageOrder,
  planFieldEdit,
  policyFindingsOf,
  type Repository,
  revisionAsSeen,
  type SurveyedTarget,
  schemaOfValuesFile,
  statesOf,
  targetsReachedBy,
  traceField,
  type Unsaved,
  waiverNameOfTarget,
} from '@veranda/workflow';
import type { Response } from 'express';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { deliveryView } from './clusters';
import { changeView } from './merge-view';
import { pageOf } from './pages';
import { waiverView } from './rendering';
import { fileChangeView } from './review';

export function targetHandlers(deps: HeldBackend): HandlersFor<'Targets'> {
  const { catalog, survey, reader, compute } = deps;

  const list = async (
    repositories: readonly Repository[],
    query: ParsedQueryOf<'GET /targets'>,
  ): Promise<AnswerOf<'GET /targets'>> => {
    const { targets, unread } = await findTargets(deps, repositories, { q: query.q, builds: query.build === 'true' });
    const syncOf = remembered((repository: Repository) => deps.sync.viewOf(repository, 'timely'));
    const page = await pageOf(targets, query, async (it) => ({
      ...targetView(it),
      deliveries: (await syncOf(it.repository)).ofTarget(it.target).map(deliveryView),
    }));
    return {
      ...page,
      pending: targets.filter(({ built }) => !built).length,
      unread,
      environments: inStageOrder(targets.map(({ environment }) => environment)),
      clusters: inStageOrder(targets.map(({ cluster }) => cluster)),
    };
  };

  const impact = async (id: string, response: Response, unsaved?: Unsaved): Promise<api.Impact> => {
    const revision = await catalog.revision(id);
    // Each pause in typing asks anew, and drops the question before.
    const left = new AbortController();
    response.once('close', () => left.abort());
    const states = await statesOf(deps, revision, unsaved);
    const changes = await impactBetween(deps, states, left.signal);
    const [groups, faults, violations, waivers] = await Promise.all([
      describeImpact(compute, states, changes),
      findingsOfTargets(deps, revision, states, changes),
      revision.isPublished ? [] : policyFindingsOf(deps, revision, () => deployedBy(states, changes)),
      deps.waivers.applyingTo(id),
    ]);
    return {
      version: unsaved?.version ?? revision.stored.version,
      targets: impactedTargets(changes, groups),
      findings: [...faults, ...violations],
      groups: groups.map(({ targets, status, reason = null, isWorse, images, first, ...comparison }) => {
        const waiverName = waiverNameOfTarget(first) ?? null;
        const waiver = waivers.find((one) => one.function === waiverName);
        const facts = { status, reason, isWorse, waiverName, waiver: waiver ? waiverView(waiver) : null };
        return { ...facts, targets: targets.map(({ name }) => name), ...builtView({ ...comparison, images }) };
      }),
    };
  };

  return {
    'GET /targets': ({ query, access }) =>
      list(
        catalog.repositories.filter(({ settings }) => access.sees(settings.name)),
        query,
      ),

    'GET /repositories/:name/targets': async ({ params, query }) =>
      list([await catalog.repository(params.name)], query),

    'GET /repositories/:name/graph': async ({ params, query }) => {
      const { index, targets } = await survey.of(await catalog.repository(params.name), reader, false);
      const wanted = targets.filter(({ application }) => application === (query.application ?? application));
      const nodes = index
        ? graphOf(
            index,
            wanted.map(({ target }) => target),
          )
        : [];
      return { items: nodes.map((node) => ({ ...node, buildsOn: [...node.buildsOn] })) };
    },

    'GET /revisions/:id/impact': ({ params, response }) => impact(params.id, response),

    'POST /revisions/:id/impact': ({ params, body, response }) => impact(params.id, response, body),

    'GET /revisions/:id/reach': async ({ params, query }) => {
      const revision = await catalog.revision(params.id);
      const targets = await targetsReachedBy(
        await indexOfRevision(deps, revision),
        joinPaths(revision.folder, query.path),
      );
      return { items: targets.map(namedView) };
    },

    'GET /revisions/:id/targets/diff': async ({ params, query }) => {
      const { notes, ...comparison } = await compareTargets(
        deps,
        { revision: await catalog.revision(query.against ?? params.id), name: query.from },
        { revision: await catalog.revision(params.id), name: query.to },
      );
      return { notes, ...builtView(comparison) };
    },

    'GET /revisions/:id/targets/field': async ({ params, query }) => {
      const { field, origins } = await traceField(deps, await catalog.revision(params.id), query);
      return { resource: identityLabel(identityOf(field.resource)), field: formatPath(field.path), origins };
    },

    'POST /revisions/:id/targets/field': async ({ params, body, actor }) => {
      const { files, comparison, targets } = await planFieldEdit(
        deps,
        await revisionAsSeen(deps, { ...params, ...body, actor }, 'Draft'),
        body,
      );
      return { files, edit: comparison.files.map(fileChangeView), targets };
    },

    'GET /revisions/:id/values-schema': async ({ params, query }) =>
      (await schemaOfValuesFile(deps, await catalog.revision(params.id), query.path)) ?? {
        schema: null,
        definitions: {},
      },
  };
}

function namedView({ name, path, kind }: Target): Pick<api.Target, 'name' | 'path' | 'kind'> {
  return { name, path: path || '.', kind };
}

function targetView({
  repository,
  target,
  revision,
  package: home,
  deployments,
  built,
  application,
  environment,
  cluster,
}: SurveyedTarget): Omit<api.Target, 'deliveries'> {
  const { status = null, reason = null, images = [], charts = [] } = built ?? {};
  const inner = revision && isInside(target.path, revision.folder) ? relativeTo(target.path, revision.folder) : '.';
  return {
    ...namedView(target),
    repository: repository.settings.name,
    package: home,
    revision: revision?.id ?? null,
    overlay: revision?.isPlain ? target.name : inner || '.',
    application,
    environment,
    cluster,
    deployments: [...deployments],
    status,
    reason,
    images: [...images],
    charts: [...charts],
  };
}

function builtView({
  files,
  changes,
  images,
}: Pick<ImpactGroup, 'files' | 'changes' | 'images'>): Pick<api.ImpactGroup, 'files' | 'changes' | 'images'> {
  // Nobody edits what is built, so who made a change is not known.
  return {
    files: files.map(fileChangeView),
    changes: changes.map((change) => ({ ...changeView(change), setBy: undefined })),
    images: [...images],
  };
}
