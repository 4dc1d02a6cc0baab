export { describeConflict, type SideNames } from './conflicts/describe-conflict';
export { diffPackages } from './diff/diff-packages';
export { formatSteps } from './format-steps';
export * from './model';
export { mergePackages } from './package/merge-packages';
export { mapSides } from './sides';
export { mergeWithStrategy } from './strategies';
