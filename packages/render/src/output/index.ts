export { type DeployableOutput, deployableOutput } from './deployable-output';
export { resourceListOutput } from './resource-list-output';
