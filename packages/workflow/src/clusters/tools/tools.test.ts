import { computeHere, filesFromTexts, type ValueMap } from '@veranda/krm';
import { snapshotOf } from '@veranda/store';
import { describe, expect, it } from 'vitest';
import { readFilesIn } from '../sync/read-files';
import { argoCd } from './argo-cd';
import { configSync } from './config-sync';

const metadata = { namespace: 'tools', name: 'web', generation: 2 };

describe('an Application', () => {
  const source = { repoURL: 'https://git.example.com/a', path: 'web', targetRevision: 'main' };
  const destination = { name: 'edge', namespace: 'shop' };
  const synced = (comparedTo: ValueMap = { source, destination }) => ({
    sync: { status: 'Synced', revision: 'b', comparedTo },
  });
  const read = (status: ValueMap, spec: ValueMap = { source, destination }) =>
    argoCd.deliveries([[{ kind: 'Application', metadata, spec, status }]]);
  const operation = (phase: string, more = {}) => ({
    ...synced(),
    operationState: { phase, message: 'No', syncResult: { revision: 'a' }, ...more },
  });

  it.each<[string, ValueMap, object]>([
    [
      'Argo CD adds to what it compared',
      synced({ source: { ...source, helm: {} }, destination: { ...destination, server: 's' } }),
      { state: 'applied' },
    ],
    ['another folder was compared', synced({ source: { ...source, path: 'old' }, destination }), { state: 'pending' }],
    [
      'another cluster was compared',
      synced({ source, destination: { ...destination, name: 'old' } }),
      { state: 'pending' },
    ],
    ['its hooks still run', operation('Running'), { state: 'pending', failure: undefined }],
    ['it tries again', operation('Running', { retryCount: 1 }), { failure: { message: 'No', commit: 'a' } }],
    ['a hook failed', operation('Failed'), { state: 'applied', failure: { commit: 'a' } }],
    [
      'it cannot be built',
      { ...synced(), conditions: [{ type: 'ComparisonError', message: 'No' }] },
      { failure: { message: 'No' } },
    ],
  ])('when %s', (_when, status, expected) => expect(read(status)).toMatchObject([expected]));

  it('is about the commit and the values files of a source that only lends them', async () => {
    const sources: ValueMap[] = [
      { repoURL: 'https://charts.example.com', chart: 'web', helm: { valueFiles: ['$own/values/edge.yaml'] } },
      { repoURL: source.repoURL, ref: 'own' },
    ];
    const found = read({ sync: { status: 'Synced', revisions: ['1.0.0', 'c'], comparedTo: { sources } } }, { sources });
    expect(found).toMatchObject([{ state: 'applied', commit: 'c', ref: { is: 'default' } }]);
    const snapshot = snapshotOf(filesFromTexts({ 'values/edge.yaml': 'a: b', 'values/core.yaml': 'a: b' }));
    expect([...(await readFilesIn(snapshot, found[0]!.use, computeHere)).files.keys()]).toEqual(['values/edge.yaml']);
  });
});

describe('a RootSync', () => {
  const done = { observedGeneration: 2, lastSyncedCommit: 'a', sync: { commit: 'a', gitStatus: { dir: 'web' } } };
  const syncing = [{ type: 'Syncing', status: 'True' }];

  it.each<[string, ValueMap, object]>([
    ['it is done', {}, { state: 'applied', health: 'unknown', ref: { is: 'branch', name: 'master' } }],
    ['its spec is new', { observedGeneration: 1 }, { state: 'pending' }],
    ['it synced another folder', { sync: { commit: 'a', gitStatus: { dir: 'old' } } }, { state: 'pending' }],
    ['it applies a newer commit', { conditions: syncing, sync: { ...done.sync, commit: 'b' } }, { state: 'pending' }],
    ['rendering fails', { rendering: { commit: 'b', errors: [{ errorMessage: 'No' }] } }, { failure: { commit: 'b' } }],
  ])('when %s', (_when, status, expected) => {
    const object = {
      kind: 'RootSync',
      metadata,
      spec: { git: { repo: 'a', dir: '/web' } },
      status: { ...done, ...status },
    };
    expect(configSync[0]!.deliveries([[object]])).toMatchObject([expected]);
  });
});
