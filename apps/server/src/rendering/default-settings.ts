/** Apart from their schema, so that a command with nothing configured need not load that. */
export const DEFAULT_RUNNER_SETTINGS = {
  executables: {},
  allowedExecs: [],
  timeLimitSeconds: 60,
  renderTimeLimitSeconds: 20,
  memoryLimitMegabytes: 1024,
};
