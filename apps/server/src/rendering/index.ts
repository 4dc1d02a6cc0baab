export { RenderPool } from './render-pool';
export { createRunner } from './runner';
export { type RunnerSettings, runnerSettingsSchema } from './runner-settings';
