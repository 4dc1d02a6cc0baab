import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { filesFromTexts } from '@veranda/krm';
import { scratchFolder } from '@veranda/testing';
import { afterEach, expect, it, vi } from 'vitest';
import { Program } from './program';
import { SavedBuilds } from './saved-builds';

afterEach(() => vi.unstubAllEnvs());

it('reuses a build behind a shim only while that starts the same version', async () => {
  const [bin, cache] = [scratchFolder(), scratchFolder()];
  const shim = `#!/bin/sh\necho "$1" >> '${bin}/calls'\ncat '${bin}/chosen'\n`;
  writeFileSync(join(bin, 'kustomize'), shim, { mode: 0o755 });
  vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
  for (const version of ['v4', 'v4', 'v5']) {
    writeFileSync(join(bin, 'chosen'), version);
    const program = new Program(120, new AbortController().signal, new SavedBuilds(cache));
    expect((await program.run(filesFromTexts({ 'kustomization.yaml': '' }), '', false)).text).toBe(version);
  }
  expect(readFileSync(join(bin, 'calls'), 'utf8').match(/build/g)).toHaveLength(2);
});
