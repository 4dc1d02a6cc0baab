import type * as api from '@veranda/api';
import { type Extent, planRollBack, previewRollBack, type Services, undoRevision } from '@veranda/workflow';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';
import { linkTo, revisionView } from './revision-view';

export function rollBackHandlers(services: Services): HandlersFor<'RollBack'> {
  const planView = async (id: string, extent: Extent): Promise<api.RollBackPlan> => {
    const plan = await planRollBack(services, id, extent);
    const { undone, move = null, variant = null, cannotFollow = null } = plan;
    const { changes, kept, conflicts } = await previewRollBack(services, plan);
    const effects = { changes: changes.map(changeView), kept: kept.map(changeView), conflicts };
    const givesUp = plan.givesUp ? linkTo(plan.givesUp) : null;
    return { undone: undone.map(linkTo), move, variant, givesUp, cannotFollow, ...effects };
  };
  return {
    'GET /revisions/:id/roll-back': ({ params }) => planView(params.id, 'after'),
    'GET /revisions/:id/undo': ({ params }) => planView(params.id, 'only'),
    'POST /revisions/:id/undo': async ({ params, body, actor }) =>
      revisionView(services, await undoRevision(services, { ...params, ...body, actor })),
  };
}
