// Part of `npm run lint`: a folder may import only those that stand before it. Biome holds the directions between packages.

import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';

/** By source folder, its layers from the lowest. A file belongs to the deepest one that holds it. */
const LAYERS: Readonly<Record<string, string>> = {
  'apps/web/src': `
    ui api monaco account catalog findings unsaved comments diffs impact editor workbench removals bulk bulk-edit
    packages targets rollouts policies variants clusters fleet drafts repositories search palette activity inbox
    revision/render revision/lineage revision/discussion revision/history revision/upgrade revision/files
    revision/manifests revision/changes revision/conflicts revision/actions revision
    app`,
  'packages/workflow/src': `
    basics records files/marks files secrets merging catalog targets
    checks/output checks/validation checks/policies checks/gitops/tools checks/gitops checks/readiness checks/list checks
    revisions/compare revisions/saving revisions/merges revisions/drafts revisions/review edits/kinds edits jobs
    variants/objects variants/sets variants/desired variants/package variants/reconcile variants/plan variants
    pull-requests clusters/tools clusters clusters/sync clusters/dry-run rollouts/roll-back rollouts/actions rollouts/staged rollouts notifications views/fleet views/facts views/targets views/policies views/inbox views/drafts views`,
  'packages/porch/src': 'store cluster checks variants',
};

const RELATIVE_IMPORT = /(?<=(?:from |import |import\(|new URL\()')\.[^']*/g;

function faultsIn(root: string, layers: readonly string[]): string[] {
  const layerOf = (path: string): string | undefined =>
    layers.filter((layer) => `${path}/`.startsWith(`${layer}/`)).sort((a, b) => b.length - a.length)[0];
  // The files at the top wire the layers together, and tests may use anything.
  const rankOf = (layer: string | undefined): number => (layer ? layers.indexOf(layer) : layers.length);
  return readdirSync(root, { recursive: true, encoding: 'utf8' })
    .map((path) => path.replaceAll(sep, '/'))
    .filter((path) => /\/.*\.tsx?$/.test(path) && !/\.test\.|^testing\//.test(path))
    .flatMap((path) => {
      const own = layerOf(path);
      if (!own) return [`${root}/${path}: Its folder has no layer. Give it one in scripts/check-layers.ts.`];
      return (readFileSync(`${root}/${path}`, 'utf8').match(RELATIVE_IMPORT) ?? [])
        .map((specifier) => posix.join(posix.dirname(path), specifier))
        .filter((target) => rankOf(layerOf(target)) > rankOf(own))
        .map(
          (target) => `${root}/${path}: ${own} may not import ${target}, which is above it. Move what they share down.`,
        );
    });
}

const faults = Object.entries(LAYERS).flatMap(([root, layers]) => faultsIn(root, layers.trim().split(/\s+/)));
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
