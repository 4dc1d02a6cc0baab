import { type Files, VerandaError } from '@veranda/krm';
import { overlaysOf } from '../layout/overlays';
import { type Tree, treeOf } from '../layout/tree';
import type { Stage, Unit } from '../staging/stage';
import { type Patch, patchesOf } from './patch';
import type { Layer } from './probe';

export type StageFolder = (tree: Tree, folder: string) => Promise<{ stage: Stage; unit: Unit }>;

/** The folders of a tree that must build. */
export interface Subject {
  readonly tree: Tree;
  readonly overlays: readonly string[];
}

export interface BuildFailure {
  readonly overlay: string;
  readonly code: string;
  readonly message: string;
  /** Whether a patch conflict explains it. */
  readonly byPatch: boolean;
}

export interface PatchedLayer extends Layer {
  readonly patches: readonly Patch[];
}

export interface Survey {
  readonly staged: readonly { readonly overlay: string; readonly stage: Stage; readonly unit: Unit }[];
  /** The overlays that could not even be staged. */
  readonly failures: readonly BuildFailure[];
  /** Every place where the package's own patches are applied, bases first. */
  readonly sites: readonly PatchedLayer[];
}

export async function subjectOf(files: Files): Promise<Subject> {
  const required = (await overlaysOf(files)).filter((overlay) => overlay.required);
  return { tree: treeOf(files), overlays: required.map(({ folder }) => folder) };
}

export async function survey(stageFolder: StageFolder, { tree, overlays }: Subject): Promise<Survey> {
  const staged: Survey['staged'][number][] = [];
  const failures: BuildFailure[] = [];
  const sites = new Map<string, PatchedLayer>();
  const visit = (stage: Stage, chain: Layer['chain']): void => {
    const unit = chain.at(-1) as Unit;
    const key = JSON.stringify(chain.map(({ folder }) => folder));
    if (sites.has(key) || unit.mount.tree !== tree) return;
    for (const base of unit.bases) visit(stage, [base]);
    for (const component of unit.components) visit(stage, [...chain, component]);
    sites.set(key, { stage, chain, patches: patchesOf(stage, unit) });
  };
  for (const overlay of overlays) {
    try {
      const { stage, unit } = await stageFolder(tree, overlay);
      staged.push({ overlay, stage, unit });
      visit(stage, [unit]);
    } catch (error) {
      if (!(error instanceof VerandaError)) throw error;
      failures.push({ overlay, code: error.code, message: error.message, byPatch: false });
    }
  }
  return { staged, failures, sites: [...sites.values()] };
}
