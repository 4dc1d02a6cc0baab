import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { kubeconfigFiles } from './connections';

const USUAL = join(homedir(), '.kube', 'config');

afterEach(() => void vi.unstubAllEnvs());

it.each([
  [undefined, [USUAL]],
  ['', [USUAL]],
  [['a', '', 'b'].join(delimiter), ['a', 'b']],
])('looks where kubectl does when KUBECONFIG is %j', (variable, files) => {
  vi.stubEnv('KUBECONFIG', variable);
  expect(kubeconfigFiles({})).toEqual(files);
});
