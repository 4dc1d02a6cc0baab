import { configureGlobal } from 'fast-check';
import { afterAll, vi } from 'vitest';
import { removeScratchFolders } from './scratch';

// Property tests are seeded, so that a failure repeats. Set SEED to explore other inputs.
configureGlobal({ seed: Number(process.env.SEED ?? 20_261_225) });

// Vitest ends its workers without an exit event.
afterAll(removeScratchFolders);

// The next file runs in the same process.
afterAll(() => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals();
});
