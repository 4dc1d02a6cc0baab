export { builtInFunctions, findBuiltIn } from './functions/registry';
export { imageFields, splitImage } from './functions/set-image';
export * from './output';
export { catalogNameOf, type Image, resolveImage } from './pipeline/images';
export { type RenderOptions, renderPackage } from './pipeline/render-package';
export type { ExternalFunction, ExternalRunner, Program, ProgramOutput } from './protocol/external';
export * from './render-result';
export { pathsFor, TEMPLATES } from './toolkit/workloads';
export * from './validation';
