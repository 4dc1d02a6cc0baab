import { z } from 'zod';
import { DEFAULT_RUNNER_SETTINGS as defaults } from './default-settings';

const seconds = z.number().positive().max(3600);

/** The `functions` section of the config file. Only built-in functions run unless it allows more. */
export const runnerSettingsSchema = z
  .strictObject({
    containers: z
      .strictObject({
        engine: z.string().min(1).describe('The docker or podman program.'),
        images: z.array(z.string().min(1)).describe('Patterns of the images that may run, such as docker.io/nephio/*.'),
      })
      .optional(),
    executables: z
      .record(z.string(), z.tuple([z.string().min(1)], z.string()))
      .default(defaults.executables)
      .describe('For an image, with or without its tag, a program and its arguments to run instead.'),
    allowedExecs: z
      .array(z.string().trim().min(1))
      .default(defaults.allowedExecs)
      .describe('The `exec` lines that may run, exactly as Kptfiles write them.'),
    timeLimitSeconds: seconds.default(defaults.timeLimitSeconds).describe('For one run of a container or program.'),
    renderTimeLimitSeconds: seconds
      .default(defaults.renderTimeLimitSeconds)
      .describe('For one render, less its containers and programs.'),
    memoryLimitMegabytes: z
      .int()
      .min(64)
      .default(defaults.memoryLimitMegabytes)
      .describe('For one render, and for one container.'),
  })
  .prefault({});

export type RunnerSettings = z.infer<typeof runnerSettingsSchema>;
