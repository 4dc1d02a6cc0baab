import type { Role, Routes } from '@veranda/api';
import type { Request } from '../http/api-router';
import type { Guard } from './guard';

type Rule<Asked = unknown> = (request: Asked, guard: Guard) => void | Promise<void>;

const signedIn: Rule = () => undefined;
const somewhere =
  (role: Role): Rule =>
  (_request, { access }) =>
    access.requireSomewhere(role);
const everywhere =
  (role: Role): Rule =>
  (_request, { access }) =>
    access.requireEverywhere(role);
const inRepository =
  (role: Role): Rule<{ params: { name: string } }> =>
  ({ params }, { access }) =>
    access.require(role, params.name);
const onRevision =
  (role: Role): Rule<{ params: { id: string } }> =>
  ({ params }, guard) =>
    guard.revision(role, params.id);

const onRollout =
  (role: Role): Rule<{ params: { id: string } }> =>
  ({ params }, guard) =>
    guard.rollout(role, params.id);

/** Whoever sees trouble may pause. All else decides what is published. */
export const ROLLOUT_ROLES = {
  continue: 'approver',
  pause: 'author',
  skip: 'approver',
  abort: 'approver',
  'roll-back': 'approver',
} as const;

/** The handler leaves out what the person does not see. */
const list = somewhere('viewer');
const listOf: Rule<{ query: { repository?: string | undefined } }> = ({ query: { repository } }, { access }) =>
  repository ? access.require('viewer', repository) : access.requireSomewhere('viewer');

const [read, write, decide] = [onRevision('viewer'), onRevision('author'), onRevision('approver')];

const compare: Rule<{ params: { id: string }; query: { against?: string | undefined } }> = (
  { params, query },
  guard,
) => {
  guard.revision('viewer', params.id);
  if (query.against !== undefined && query.against !== 'upstream') guard.revision('viewer', query.against);
};

/** What each route needs. The router runs the rule before the handler, and the compiler lets no route go without one. */
export const permissions: { readonly [Key in keyof Routes]: Rule<Request<Key>> } = {
  'GET /openapi.json': signedIn,
  'GET /session': signedIn,
  'GET /events': signedIn,
  'GET /activity': list,

  'GET /repositories': list,
  'POST /repositories': everywhere('admin'),
  'GET /repositories/:name': inRepository('viewer'),
  'PATCH /repositories/:name': inRepository('admin'),
  'POST /repositories/:name/refresh': inRepository('viewer'),
  'POST /repositories/:name/sync': inRepository('author'),
  'DELETE /repositories/:name': inRepository('admin'),
  'GET /credentials': everywhere('admin'),
  'DELETE /demo': everywhere('admin'),

  'GET /packages': listOf,
  'GET /revisions': listOf,
  'GET /publications': listOf,
  'GET /search': listOf,
  'GET /inbox': list,
  'POST /revisions': ({ body: { repository, source } }, guard) => {
    guard.access.require('author', repository);
    if ('from' in source) guard.revision('viewer', source.from);
    if ('to' in source && source.to !== undefined) guard.revision('viewer', source.to);
  },
  'GET /revisions/:id': read,
  'GET /revisions/:id/history': read,
  'GET /revisions/:id/lineage': read,
  'DELETE /revisions/:id': write,
  'POST /revisions/:id/edit': write,
  'POST /revisions/:id/propose': write,
  'POST /revisions/:id/propose-deletion': write,
  'GET /revisions/:id/roll-back': read,
  'POST /revisions/:id/roll-back': write,
  'GET /revisions/:id/undo': read,
  'POST /revisions/:id/undo': write,
  'POST /revisions/:id/approve': decide,
  'POST /revisions/:id/reject': decide,
  'POST /revisions/:id/approve-deletion': decide,
  'POST /revisions/:id/reject-deletion': decide,

  'GET /revisions/:id/files': read,
  'GET /revisions/:id/raw': read,
  'GET /revisions/:id/archive': read,
  'PATCH /revisions/:id/files': write,
  'POST /revisions/:id/archive': write,
  'POST /revisions/:id/archive/preview': write,
  'POST /revisions/:id/restore': write,
  'GET /kinds': list,
  'GET /schema': list,
  'GET /functions': list,

  'GET /revisions/:id/render': read,
  'POST /revisions/:id/preview': write,
  'POST /revisions/:id/waivers': ({ params, body }, guard) =>
    body.scope === 'revision' ? guard.revision('admin', params.id) : guard.access.requireEverywhere('admin'),
  'DELETE /waivers/:id': ({ params }, guard) => guard.waiver(params.id),

  'GET /revisions/:id/upstream-versions': read,
  'GET /revisions/:id/upgrade': ({ params, query }, guard) => {
    guard.revision('viewer', params.id);
    if (query.to !== undefined) guard.revision('viewer', query.to);
  },
  'POST /revisions/:id/upgrade': ({ params, body }, guard) => {
    guard.revision('author', params.id);
    if (body.to !== undefined) guard.revision('viewer', body.to);
  },
  'POST /revisions/:id/catch-up': write,
  'GET /revisions/:id/conflicts': read,
  'GET /revisions/:id/conflicts/:conflict': read,
  'GET /revisions/:id/conflicts/:conflict/raw': read,
  'POST /revisions/:id/conflicts/:conflict/check': write,
  'POST /revisions/:id/resolutions': write,

  'GET /revisions/:id/diff': compare,
  'GET /revisions/:id/summary': compare,
  'GET /revisions/:id/checks': read,
  'POST /risks': ({ body }, guard) => {
    for (const { id } of body.revisions) guard.revision('viewer', id);
  },
  'POST /revisions/:id/set-aside': write,
  'GET /revisions/:id/conditions': read,
  'POST /revisions/:id/conditions': write,
  'GET /revisions/:id/comments': read,
  'POST /revisions/:id/comments': write,
  'DELETE /revisions/:id/comments/:comment': write,

  'POST /addresses/parse': list,
  'POST /addresses/preview': somewhere('author'),
  'GET /fetches': list,
  'GET /revisions/:id/manifests': read,
  'GET /revisions/:id/manifests.yaml': read,
  'GET /revisions/:id/manifests/diff': compare,
  'POST /revisions/:id/manifests/refresh': write,
  'GET /revisions/:id/patches': read,
  'GET /revisions/:id/patches/:patch': read,
  'POST /revisions/:id/patches/:patch/check': write,

  'GET /targets': list,
  'GET /repositories/:name/targets': inRepository('viewer'),
  'GET /repositories/:name/graph': inRepository('viewer'),
  'GET /revisions/:id/impact': read,
  'POST /revisions/:id/impact': write,
  'GET /revisions/:id/reach': read,
  'GET /revisions/:id/targets/diff': compare,
  'GET /revisions/:id/targets/field': read,
  'POST /revisions/:id/targets/field': write,
  'GET /revisions/:id/values-schema': write,

  'GET /objects': list,
  'GET /objects/:kind/:name': ({ params, query }, guard) =>
    query.cluster === undefined
      ? guard.readObject(`${params.kind}/${params.name}`)
      : guard.access.requireEverywhere('viewer'),
  'POST /objects': ({ body }, guard) => guard.changeObjects(body),
  'POST /objects/plan': ({ body }, guard) => guard.changeObjects(body),
  'POST /objects/preview': ({ body }, guard) => guard.previewVariant(body),
  'GET /variants': list,
  'GET /variants/:name': ({ params }, guard) => guard.variant('viewer', params.name),
  'POST /variants/reconcile': ({ body: { names } }, guard) => {
    guard.access.requireSomewhere('author');
    if (!names) guard.access.requireEverywhere('author');
    for (const name of names ?? []) guard.variant('author', name);
  },
  'GET /deletions': list,
  'GET /removals': list,
  'POST /removals/plan': ({ body }, { access }) => {
    access.requireSomewhere('viewer');
    for (const { repository } of body.packages) access.require('viewer', repository);
  },

  'GET /fleet': list,
  'GET /fleet/versions': list,
  'GET /fleet/conflicts': list,
  'GET /fleet/changes': list,
  'GET /fleet/rollouts': list,
  'GET /drafts': list,
  'GET /drafts/conflicts': list,
  'GET /drafts/changes': list,
  'POST /edits/preview': ({ body }, guard) => guard.edit(body),
  'GET /promotions': listOf,
  'POST /promotions/changes': ({ body }, { access }) => {
    access.require('author', body.to.repository);
    access.require('viewer', body.from.repository);
  },
  'GET /jobs': list,
  'POST /jobs': ({ body }, guard) => guard.newJob(body),
  'GET /jobs/:id': ({ params }, guard) => guard.storedJob(params.id, 'viewer'),
  'POST /jobs/:id/cancel': ({ params }, guard) => guard.storedJob(params.id),
  'POST /jobs/:id/retry': ({ params }, guard) => guard.storedJob(params.id),

  'GET /rollouts': list,
  'POST /rollouts': ({ body }, guard) => {
    for (const { id } of body.stages.flatMap(({ revisions }) => revisions)) guard.revision('approver', id);
  },
  'POST /rollouts/plan': ({ body }, guard) => {
    for (const id of body.revisions) guard.revision('viewer', id);
  },
  'GET /rollouts/:id': onRollout('viewer'),
  'POST /rollouts/:id/continue': onRollout(ROLLOUT_ROLES.continue),
  'POST /rollouts/:id/pause': onRollout(ROLLOUT_ROLES.pause),
  'POST /rollouts/:id/skip': onRollout(ROLLOUT_ROLES.skip),
  'POST /rollouts/:id/abort': onRollout(ROLLOUT_ROLES.abort),
  'POST /rollouts/:id/roll-back': onRollout(ROLLOUT_ROLES['roll-back']),
  'GET /stage-plans': list,
  'POST /stage-plans': everywhere('approver'),
  'DELETE /stage-plans/:name': everywhere('approver'),

  'GET /policies': list,
  'GET /policies/violations': list,
  'POST /policies/preview': everywhere('admin'),

  'GET /clusters': list,
  'GET /contexts': everywhere('admin'),
  'POST /clusters': everywhere('admin'),
  'DELETE /clusters/:name': everywhere('admin'),
  'POST /clusters/:name/refresh': list,
  'GET /clusters/:name/kinds': list,
  'GET /clusters/:name/objects': everywhere('viewer'),
  'GET /clusters/:name/sources': everywhere('author'),
  'POST /clusters/:name/sources': everywhere('author'),
  'POST /revisions/:id/dry-run': write,
  'GET /revisions/:id/porch-result': read,
  'POST /revisions/:id/acknowledge': decide,
  'POST /revisions/:id/restore-edits': write,
};
