export {
  type Chart,
  type ChartAddress,
  checkReleaseName,
  type Release,
  SCHEMA_FILE,
  VALUES_FILE,
  withoutOutsideSchemas,
} from './chart';
export { localDependencies } from './dependencies';
export { HELM_NOT_INSTALLED, HELM_TASKS, Helm, helmNotInstalled, type Rendered, twiceIfVarying } from './helm';
export { withFilesPlaced } from './messages';
export type { ChartOptions } from './sources/chart-fetcher';
