export { atItsOrigin } from './findings';
export { placerIn } from './place-in-inputs';
export { builtResources, validateBuild } from './validate-build';
export { plainResources, validatePackage } from './validate-package';
