import type { Change } from '@veranda/api';
import { expect, it } from 'vitest';
import { sampleChange } from '../api/samples.test.support';
import { scopeOf, wordsOfChange } from './change-words';

const app = ['spec', 'containers', { name: 'app' }];
const image = (before: string, after: string) => ({ path: [...app, 'image'], before, after });

it.each<[Partial<Change>, string]>([
  [image('example.com:5000/shop/web:1.1', 'example.com:5000/shop/web:1.2'), 'web 1.1 1.2'],
  [image('web', 'web:2@sha256:0123456789abcdef'), 'web latest 2@0123456'],
  [image('a.example.com/web:1', 'b.example.com/web:1'), 'image a.example.com/web:1 b.example.com/web:1'],
  [{ path: [...app, 'env', { name: 'TTL' }, 'value'], before: '60', after: '15' }, 'TTL 60 15'],
  [{ path: [...app, 'resources', 'limits', 'memory'], before: '1Gi', after: '2Gi' }, 'limits.memory 1Gi 2Gi'],
  [{ path: ['spec', 'replicas'], before: 2, after: 0 }, 'replicas 2 0'],
  [{ path: ['spec', 'replicas'], before: 2, after: '2', typeChanged: true }, 'replicas 2 "2"'],
  [{ path: ['metadata', 'labels', 'team'], change: 'added', after: 'tills' }, 'labels.team tills'],
  [{ path: ['spec', 'paused'], change: 'removed', before: true }, 'paused removed'],
  [{ path: app, change: 'added' }, 'containers[app] added'],
  [{ path: [], change: 'removed' }, 'Deployment/web removed'],
  [{ path: [], resource: null }, 'web.yaml changed'],
  [{ path: ['data', 'token'], before: '‹secret›', after: '‹secret›', secret: true }, 'token changed'],
])('words %j as "%s"', (fields, words) => {
  expect(Object.values(wordsOfChange(sampleChange(fields))).join(' ')).toBe(words);
});

it.each([
  [{ total: 1, resources: 1, files: 1, targets: null }, 'Deployment/web'],
  [{ total: 5, resources: 2, files: 1, targets: 3 }, '4 more · 2 resources · 3 targets'],
  [{ total: 1, resources: 1, files: 1, targets: 0 }, 'Deployment/web · no target'],
  [{ total: 0, resources: 0, files: 2, targets: null }, '2 files edited, and no value changed'],
  [{ total: 0, resources: 0, files: 0, targets: 0 }, 'Nothing has changed'],
])('ends %j with "%s"', (counts, words) => {
  expect(scopeOf({ ...counts, changes: counts.total > 0 ? [sampleChange()] : [] })).toBe(words);
});
