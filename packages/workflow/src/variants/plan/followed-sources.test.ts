import { describe, expect, it } from 'vitest';
import { project } from './project';

const FOLLOWING = '  annotations:\n    veranda.dev/follows-cluster: edge\n';
const source = (size: string, annotations = FOLLOWING) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: north\n${annotations}data:\n  size: ${size}\n`;
const { files } = project(new Map(), { yaml: source('small') });

describe('a source that follows a cluster', () => {
  it.each(['large', 'small # Agreed.'])('refuses the edit "%s", with the remedy', (size) => {
    expect(project(files, { yaml: source(size) }).plan.problems).toMatchObject([
      { code: 'follows-cluster', severity: 'error', line: 6, message: expect.stringMatching(/"edge".*remove the/) },
    ]);
  });

  it.each([
    ['what the cluster holds', { yaml: source('large'), fromCluster: true }],
    ['an edit that stops it following', { yaml: source('large', '') }],
    ['itself, unchanged', { yaml: source('small') }],
    ['its deletion', { remove: ['ConfigMap/north'] }],
  ])('takes %s', (_name, change) => {
    expect(project(files, change).plan.problems).toEqual([]);
  });
});
