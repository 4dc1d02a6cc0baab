import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** They start few programs, so a worker loads the modules once for all of them. */
const PURE = [
  'packages/{cel,krm,merge,policy,render,starlark}/src/**/*.test.ts',
  'apps/web/src/**/*.test.ts',
  'apps/server/src/{access,http,sign-in}/**/*.test.ts',
];

/** The same holds for these, whose harness starts git through a small process. */
const WORKFLOW = ['packages/workflow/src/**/*.test.ts'];

export default defineConfig({
  test: {
    // Tests often wait for a server or for git, so one worker for each core would leave cores idle.
    maxWorkers: availableParallelism() + 1,
    setupFiles: ['packages/testing/src/vitest-setup.ts'],
    // A test that needs another to run first then fails. Set SEED for another order.
    sequence: { shuffle: { tests: true }, seed: Number(process.env.SEED ?? 1) },
    // Many tests start real git processes; the limit only catches hangs.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    projects: [
      { extends: true, test: { name: 'pure', include: PURE, isolate: false } },
      { extends: true, test: { name: 'integration', include: ['e2e/integration/**/*.test.ts'], isolate: false } },
      { extends: true, test: { name: 'workflow', include: WORKFLOW, isolate: false } },
      // Starting git takes longer the more memory a process holds, so each of these files gets a new one.
      {
        extends: true,
        test: { name: 'git', include: ['{apps,packages}/*/src/**/*.test.ts'], exclude: [...PURE, ...WORKFLOW] },
      },
      { extends: true, test: { name: 'screens', include: ['apps/web/src/**/*.test.tsx'], environment: 'happy-dom' } },
    ],
  },
});
