import type * as api from '@veranda/api';
import { type Extent, planRollBack, previewRollBack, undoRevision } from '@veranda/workflow';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';
import { linkTo, revisionView } from './revision-view';

export function rollBackHandlers(deps: HeldBackend): HandlersFor<'RollBack'> {
  const planView = async (id: string, extent: Extent): Promise<api.RollBackPlan> => {
    const plan = await planRollBack(deps, id, extent);
    const { undone, move = null, variant = null, cannotFollow = null } = plan;
    const { changes, kept, conflicts } = await previewRollBack(deps, plan);
    const effects = { changes: changes.map(changeView), kept: kept.map(changeView), conflicts };
    const givesUp = plan.givesUp ? linkTo(plan.givesUp) : null;
    return { undone: undone.map(linkTo), move, variant, givesUp, cannotFollow, ...effects };
  };
  return {
    'GET /revisions/:id/roll-back': ({ params }) => planView(params.id, 'after'),
    'GET /revisions/:id/undo': ({ params }) => planView(params.id, 'only'),
    'POST /revisions/:id/undo': async ({ params, body, actor }) =>
      revisionView(deps, await undoRevision(deps, { ...params, ...body, actor })),
  };
}
