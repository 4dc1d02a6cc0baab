import type { Change, Revision, Site } from '@veranda/api';

/** For tests: the latest published revision of a package without an upstream, unless `fields` say otherwise. */
export function sampleRevision(fields: Partial<Revision> = {}): Revision {
  return {
    id: `web.${fields.revision ?? 2}`,
    repository: 'sites',
    package: 'web',
    workspace: 'edit',
    revision: 2,
    lifecycle: 'Published',
    version: 'a',
    onBranch: false,
    latest: true,
    latestRelease: fields.latest ?? true,
    untagged: null,
    offBranch: false,
    description: '',
    plain: false,
    hasConflicts: false,
    pullRequest: null,
    availableUpgrade: null,
    actions: ['copy'],
    updatedBy: { name: 'Platform team', email: 'platform@example.com' },
    updatedAt: '2026-01-01T00:00:00Z',
    upstream: null,
    ...fields,
  };
}

/** For tests: a lock on v1 in the repository `blueprints`, which has a v2. */
export const sampleUpstream: NonNullable<Revision['upstream']> = {
  repo: 'https://example.com/blueprints.git',
  directory: '/web',
  ref: 'web/v1',
  commit: 'c',
  strategy: 'resource-merge',
  current: sampleRevision({ repository: 'blueprints', revision: 1 }),
  newer: sampleRevision({ repository: 'blueprints', revision: 2 }),
  newerRef: 'web/v2',
  moved: false,
};

/** For tests: a changed field of a Deployment. */
export function sampleChange(fields: Partial<Change> = {}): Change {
  const subject = { file: 'web.yaml', resource: 'Deployment/web', path: ['spec', 'replicas'], field: 'spec.replicas' };
  return { ...subject, change: 'changed', typeChanged: false, place: null, ...fields };
}

/** For tests: a site that has published v1 of a blueprint that has a v2. */
export function sampleSite(name: string, fields: Partial<Site> = {}): Site {
  const { current, newer } = sampleUpstream;
  return {
    variant: name,
    cluster: null,
    set: null,
    repository: 'sites',
    package: name,
    labels: { region: 'north' },
    stage: 'published',
    blueprint: { repository: 'blueprints', package: 'web' },
    wanted: current,
    newer,
    open: null,
    isRollingBack: false,
    drafts: [],
    published: { ...sampleRevision({ id: name, package: name }), upstream: current },
    untagged: null,
    tagMoved: false,
    isRemovalProposed: false,
    canRollBack: false,
    undoable: [],
    render: 'clean',
    waived: 0,
    conflicts: 0,
    drift: null,
    deliveries: [],
    problem: null,
    ...fields,
  };
}
