import { configureGlobal } from 'fast-check';
import { afterAll } from 'vitest';
import { removeScratchFolders } from './scratch';

// Property tests are seeded, so that a failure repeats. Set SEED to explore other inputs.
configureGlobal({ seed: Number(process.env.SEED ?? 20_261_225) });

// Vitest ends its workers without an exit event.
afterAll(removeScratchFolders);
