import { filesFromTexts } from '@veranda/krm';
import { deployableOutput } from '@veranda/render';

const MENTIONS_TOOLS = /kpt\.dev|config\.(kubernetes|k8s)\.io\//;

/** What kustomize printed, in its order, without what only kpt should see. */
export function deployableBuild(built: string): string {
  return built
    .split(/^---\n/m)
    .map((text) => (MENTIONS_TOOLS.test(text) ? deployableOutput(filesFromTexts({ 'built.yaml': text })).text : text))
    .filter((text) => text !== '')
    .join('---\n');
}
