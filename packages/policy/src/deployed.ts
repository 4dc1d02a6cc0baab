import type { Files } from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import {
  type Deployer,
  lineOf,
  type Placement,
  placementOf,
  siteWordsOf,
  type Target,
  type TargetChange,
  type TargetIndex,
} from '@veranda/targets';

/** What a target deploys in one state. */
export interface DeployedSide {
  /** Empty if the target does not exist there, and undefined if it cannot be built. */
  readonly text: string | undefined;
  /** Whether the text may lack something, or hold variables that are not filled in. */
  readonly isPartial: boolean;
  /** The files that it is built from, by paths from the git root, the outermost first. */
  inputs(): Promise<Files>;
  /** The Flux and Argo CD objects that deploy it. Finding them may take many builds. */
  deployers?(): Promise<readonly Deployer[]>;
}

/** What policies and risks judge: one target, before and after a change. */
export interface Deployed {
  readonly name: string;
  readonly path: string;
  readonly placement?: Placement;
  /** The words by which its names may differ from those of other sites. */
  readonly siteWords?: readonly string[];
  readonly before: DeployedSide;
  readonly after: DeployedSide;
}

export const NOT_DEPLOYED: DeployedSide = { text: '', isPartial: false, inputs: async () => new Map() };

export async function sideOf(index: TargetIndex, target: Target | undefined): Promise<DeployedSide> {
  if (!target) return NOT_DEPLOYED;
  const { text, status } = await target.build();
  const paths = (): string[] => lineOf(target).flatMap(({ inputs }) => inputs);
  return {
    text,
    isPartial: status !== 'built',
    inputs: () => loadFiles(index.layout.snapshot, paths()),
    deployers: async () => (await index.declared()).deployers.get(target.name) ?? [],
  };
}

export function deployedBy(
  states: { readonly before: TargetIndex; readonly after: TargetIndex },
  changes: readonly TargetChange[],
): Promise<Deployed[]> {
  return Promise.all(
    changes.map(async ({ target, before, after }) => ({
      name: target.name,
      path: target.path,
      placement: placementOf(target),
      siteWords: siteWordsOf(target),
      before: await sideOf(states.before, before),
      after: await sideOf(states.after, after),
    })),
  );
}
