import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{apps,packages}/*/src/**/*.test.{ts,tsx}', 'e2e/integration/**/*.test.ts'],
    // By default one core is left idle, which on a small machine is half of it.
    maxWorkers: '100%',
    setupFiles: ['packages/testing/src/vitest-setup.ts'],
    // Many tests start real git processes; the limit only catches hangs.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
