import { z } from 'zod';

/** The `limits` section of the config file. */
export const limitSettingsSchema = z
  .strictObject({
    /** For each person, on each replica. */
    requestsPerMinute: z.int().min(1).optional(),
    concurrentRenders: z.int().min(1).max(64).optional(),
    waitingRenders: z.int().min(0).optional(),
  })
  .prefault({});
