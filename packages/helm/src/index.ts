export {
  type Chart,
  type ChartAddress,
  checkReleaseName,
  type Release,
  SCHEMA_FILE,
  VALUES_FILE,
} from './chart';
export { localDependencies } from './dependencies';
export { HELM_NOT_INSTALLED, HELM_TASKS, Helm, helmNotInstalled } from './helm';
export { withFilesPlaced } from './messages';
export { withoutOutsideSchemas } from './schemas';
export type { ChartOptions } from './sources/chart-fetcher';
export { codeIn, templatesIn, withTemplates } from './templates';
export { type Rendered, twiceIfVarying, type Vary } from './variation';
