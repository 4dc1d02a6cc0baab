import { type Role, roles, topics } from '@veranda/api';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Server } from '../support/server';
import { clientFor, startTeam } from '../support/team';
import { variantYaml } from '../support/variants';

/** Where the role must hold: in the repository concerned, in all, or in any. */
type Reach = 'here' | 'all' | 'any';
type Row = [Role | 'no role', Reach, { query?: object; body?: object }?];

const version = 'none';
const step = { body: { version } };
const edits = { body: { version, files: {} } };
const kind = { apiVersion: 'v1', kind: 'ConfigMap' };
const ends = { upstream: { repo: 'sites', package: 'web' }, downstream: { repo: 'sites', package: 'edge' } };
// It lacks its upstream's revision, so nothing is stored.
const objects = { yaml: variantYaml('edge', ends) };

// Each request names something that is not there, so that whoever is let through changes nothing.
const TABLE: Record<string, Row> = {
  'GET /openapi.json': ['no role', 'any'],
  'GET /session': ['no role', 'any'],
  'GET /events': ['no role', 'any'],
  'GET /activity': ['viewer', 'any'],
  'GET /repositories': ['viewer', 'any'],
  'POST /repositories': ['admin', 'all', { body: { name: 'Bad Name', url: '/none' } }],
  'GET /repositories/:name': ['viewer', 'here'],
  'POST /repositories/:name/refresh': ['viewer', 'here'],
  'POST /repositories/:name/sync': ['author', 'here'],
  'DELETE /repositories/:name': ['admin', 'here'],
  'GET /credentials': ['admin', 'all'],
  'DELETE /demo': ['admin', 'all'],
  'GET /packages': ['viewer', 'here', { query: { repository: 'sites' } }],
  'GET /revisions': ['viewer', 'any'],
  'GET /publications': ['viewer', 'here', { query: { repository: 'sites', package: 'web' } }],
  'GET /search': ['viewer', 'any', { query: { q: 'web' } }],
  'GET /inbox': ['viewer', 'any'],
  'POST /revisions': [
    'author',
    'here',
    { body: { repository: 'sites', package: 'web', workspace: 'a', source: { type: 'init' } } },
  ],
  'GET /revisions/:id': ['viewer', 'here'],
  'GET /revisions/:id/history': ['viewer', 'here'],
  'GET /revisions/:id/lineage': ['viewer', 'here'],
  'DELETE /revisions/:id': ['author', 'here', { query: { version } }],
  'POST /revisions/:id/propose': ['author', 'here', step],
  'POST /revisions/:id/propose-deletion': ['author', 'here', step],
  'GET /revisions/:id/roll-back': ['viewer', 'here'],
  'POST /revisions/:id/roll-back': ['author', 'here', { body: {} }],
  'GET /revisions/:id/undo': ['viewer', 'here'],
  'POST /revisions/:id/undo': ['author', 'here', { body: {} }],
  'POST /revisions/:id/approve': ['approver', 'here', step],
  'POST /revisions/:id/reject': ['approver', 'here', step],
  'POST /revisions/:id/approve-deletion': ['approver', 'here', step],
  'POST /revisions/:id/reject-deletion': ['approver', 'here', step],
  'GET /revisions/:id/files': ['viewer', 'here'],
  'GET /revisions/:id/raw': ['viewer', 'here', { query: { path: 'Kptfile' } }],
  'GET /revisions/:id/archive': ['viewer', 'here'],
  'PATCH /revisions/:id/files': ['author', 'here', edits],
  'POST /revisions/:id/archive': ['author', 'here', { body: { version, archive: '' } }],
  'POST /revisions/:id/archive/preview': ['author', 'here', { body: { version, archive: '' } }],
  'POST /revisions/:id/restore': ['author', 'here', { body: { version, to: version } }],
  'GET /kinds': ['viewer', 'any'],
  'GET /schema': ['viewer', 'any', { query: kind }],
  'GET /functions': ['viewer', 'any'],
  'GET /revisions/:id/render': ['viewer', 'here'],
  'POST /revisions/:id/preview': ['author', 'here', edits],
  'POST /revisions/:id/waivers': ['admin', 'here', { body: { function: 'f', scope: 'revision', reason: 'r' } }],
  'DELETE /waivers/:id': ['admin', 'all'],
  'GET /revisions/:id/upstream-versions': ['viewer', 'here'],
  'GET /revisions/:id/upgrade': ['viewer', 'here'],
  'POST /revisions/:id/upgrade': ['author', 'here', step],
  'POST /revisions/:id/catch-up': ['author', 'here', step],
  'POST /revisions/:id/set-aside': ['author', 'here', step],
  'GET /revisions/:id/conflicts': ['viewer', 'here'],
  'GET /revisions/:id/conflicts/:conflict': ['viewer', 'here'],
  'GET /revisions/:id/conflicts/:conflict/raw': ['viewer', 'here', { query: { side: 'base' } }],
  'POST /revisions/:id/conflicts/:conflict/check': ['author', 'here', { body: { take: 'local' } }],
  'POST /revisions/:id/resolutions': [
    'author',
    'here',
    { body: { version, resolutions: [{ id: 'c', take: 'local' }] } },
  ],
  'GET /revisions/:id/diff': ['viewer', 'here'],
  'GET /revisions/:id/checks': ['viewer', 'here'],
  'GET /revisions/:id/conditions': ['viewer', 'here'],
  'POST /revisions/:id/conditions': [
    'author',
    'here',
    { body: { version, condition: { type: 'T', gate: true, status: null } } },
  ],
  'GET /revisions/:id/comments': ['viewer', 'here'],
  'POST /revisions/:id/comments': ['author', 'here', { body: { text: 'Hello' } }],
  'DELETE /revisions/:id/comments/:comment': ['author', 'here'],
  'POST /addresses/parse': ['viewer', 'any', { body: { address: '' } }],
  'POST /addresses/preview': ['author', 'any', { body: { address: '' } }],
  'GET /fetches': ['viewer', 'any'],
  'GET /revisions/:id/manifests': ['viewer', 'here'],
  'GET /revisions/:id/manifests.yaml': ['viewer', 'here'],
  'GET /revisions/:id/manifests/diff': ['viewer', 'here'],
  'POST /revisions/:id/manifests/refresh': ['author', 'here', { body: { overlay: '.' } }],
  'GET /revisions/:id/patches': ['viewer', 'here'],
  'GET /revisions/:id/patches/:patch': ['viewer', 'here'],
  'POST /revisions/:id/patches/:patch/check': ['author', 'here', { body: { files: {} } }],
  'GET /objects': ['viewer', 'any'],
  'GET /objects/:kind/:name': ['viewer', 'all'],
  'POST /objects': ['author', 'here', { body: objects }],
  'POST /objects/plan': ['author', 'here', { body: objects }],
  'POST /objects/preview': ['author', 'here', { body: { ...objects, variant: 'edge' } }],
  'GET /variants': ['viewer', 'any'],
  'GET /variants/:name': ['viewer', 'all'],
  'POST /variants/reconcile': ['author', 'all', { body: {} }],
  'GET /deletions': ['viewer', 'any'],
  'GET /removals': ['viewer', 'any'],
  'POST /removals/plan': ['viewer', 'here', { body: { packages: [{ repository: 'sites', package: 'web' }] } }],
  'GET /fleet/rollouts': ['viewer', 'any'],
  'GET /fleet': ['viewer', 'any'],
  'GET /fleet/versions': ['viewer', 'any'],
  'GET /fleet/conflicts': ['viewer', 'any'],
  'GET /fleet/changes': ['viewer', 'any'],
  'GET /jobs': ['viewer', 'any'],
  'POST /jobs': ['author', 'all', { body: { action: 'rollout', variants: ['none'], to: 'sites.web.none' } }],
  'GET /jobs/:id': ['viewer', 'any'],
  'POST /jobs/:id/cancel': ['author', 'any'],
  'POST /jobs/:id/retry': ['author', 'any'],
  'GET /clusters': ['viewer', 'any'],
  'GET /contexts': ['admin', 'all'],
  'POST /clusters': ['admin', 'all', { body: { name: 'none', context: 'none' } }],
  'DELETE /clusters/:name': ['admin', 'all'],
  'POST /clusters/:name/refresh': ['viewer', 'any'],
  'GET /clusters/:name/kinds': ['viewer', 'any'],
  'GET /clusters/:name/objects': ['viewer', 'all'],
  'GET /clusters/:name/sources': ['author', 'all', { query: kind }],
  'POST /clusters/:name/sources': ['author', 'all', { body: { ...kind, name: 'none' } }],
  'POST /revisions/:id/dry-run': ['author', 'here', { body: { cluster: 'none' } }],
  'GET /revisions/:id/porch-result': ['viewer', 'here'],
  'POST /revisions/:id/acknowledge': ['approver', 'here', step],
  'POST /revisions/:id/restore-edits': ['author', 'here', step],
};

const SCOPES = { all: undefined, here: ['sit*'], elsewhere: ['other'] };
const PEOPLE = roles.flatMap((role) =>
  Object.entries(SCOPES).map(([scope, repositories]) => ({ name: `${role}-${scope}`, role, scope, repositories })),
);

let server: Server;
beforeAll(async () => {
  const members = Object.fromEntries(PEOPLE.map(({ name, role, repositories }) => [name, [{ role, repositories }]]));
  server = await startTeam({ ...members, newcomer: [] });
  expect((await clientFor(server, 'newcomer').call('GET /session')).role).toBeNull();
});
afterAll(() => server.stop());

async function outcome(key: string, { query = {}, body }: Row[2] = {}, token?: string) {
  const [method, template = ''] = key.split(' ');
  const path = template.replace(':id', 'sites.web.none').replace(/:\w+/g, 'sites');
  const response = await fetch(`${server.url}/api/v1${path}?${new URLSearchParams({ ...query })}`, {
    method,
    headers: { 'Content-Type': 'application/json', ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });
  if (response.ok) return response.body?.cancel().then(() => 'let through') ?? 'let through';
  const { code } = await response.json();
  return ['signed-out', 'missing-role', 'bad-request', 'internal-error'].includes(code) ? code : 'let through';
}

it('has a row for every route, and for nothing else', () => {
  expect(Object.keys(TABLE).sort()).toEqual(Object.values(topics).flatMap(Object.keys).sort());
});

it.each(Object.entries(TABLE))('%s', async (key, [needed, reach, request]) => {
  const verdict = (isAllowed: boolean) => (isAllowed || needed === 'no role' ? 'let through' : 'missing-role');
  const reaches = (scope: string) => scope === 'all' || reach === 'any' || scope === reach;
  const expected = [
    [undefined, 'signed-out'],
    ['newcomer', verdict(false)],
    ...PEOPLE.map(({ name, role, scope }) => [
      name,
      verdict(roles.indexOf(role) >= roles.indexOf(needed as Role) && reaches(scope)),
    ]),
  ];
  expect(await Promise.all(expected.map(async ([name]) => [name, await outcome(key, request, name)]))).toEqual(
    expected,
  );
});
