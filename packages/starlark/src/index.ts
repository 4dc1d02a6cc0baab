export { fromStarlark, toStarlark } from './data';
export { fail, StarlarkError } from './errors';
export type { Module } from './evaluate/scope';
export { yamlModule } from './modules/yaml';
export { type RunOptions, runScript } from './run-script';
export { builtin } from './values/builtin';
export { struct } from './values/struct';
export type { Value } from './values/value';
