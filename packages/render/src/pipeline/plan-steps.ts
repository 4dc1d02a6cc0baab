import {
  type Files,
  folderOf,
  isKptfilePath,
  type Kptfile,
  type PipelineFunction,
  packageOf,
  type Resource,
  readKptfile,
  textOf,
} from '@veranda/krm';
import { findBuiltIn } from '../functions/registry';
import type { BuiltInFunction, FieldRef } from '../toolkit/contract';
import { type Image, resolveImage } from './images';
import { fieldOf } from './resource-state';
import type { Workspace } from './workspace';

export interface PlannedStep {
  /** Among all the steps of the render, from 0. */
  readonly position: number;
  readonly package: string;
  /** The running package, then its descendants. */
  readonly scope: readonly string[];
  readonly stage: 'mutator' | 'validator';
  readonly entry: PipelineFunction;
  /** The image or executable as the Kptfile names it. */
  readonly function: string;
  readonly image: Image | undefined;
  readonly builtIn: BuiltInFunction | undefined;
  readonly at: FieldRef;
}

export interface Plan {
  readonly steps: readonly PlannedStep[];
  readonly savesOnFailure: boolean;
}

interface Package {
  readonly folder: string;
  readonly file: string;
  readonly kptfile: Kptfile;
  readonly children: Package[];
}

/** The steps of all pipelines in running order. They are fixed here: editing a Kptfile during a render changes none. */
export function planSteps(workspace: Workspace, resources: readonly Resource[], instead?: PipelineFunction): Plan {
  const root = readTree(workspace.input, resources);
  if (root && instead) {
    const steps = stepsOf(workspace, { ...root, kptfile: { pipeline: { mutators: [instead] } } });
    return { steps: steps.map((step) => ({ ...step, position: 0 })), savesOnFailure: false };
  }
  const asks = (annotation: string): boolean =>
    root?.kptfile.metadata?.annotations?.[annotation]?.toLowerCase() === 'true';
  const order = asks('kpt.dev/bfs-rendering') ? levelByLevel : childrenFirst;
  return {
    steps: (root ? order(root) : [])
      .flatMap((node) => stepsOf(workspace, node))
      .map((step, position) => ({ ...step, position })),
    savesOnFailure: asks('kpt.dev/save-on-render-failure'),
  };
}

function readTree(files: Files, resources: readonly Resource[]): Package | undefined {
  const packages = new Map<string, Package>();
  for (const { file } of resources.filter((resource) => isKptfilePath(resource.file))) {
    const { kptfile } = readKptfile(textOf(files.get(file)) ?? '', file);
    packages.set(folderOf(file), { folder: folderOf(file), file, kptfile, children: [] });
  }
  for (const node of packages.values()) {
    if (node.folder !== '') packages.get(packageOf(files, node.folder))?.children.push(node);
  }
  return packages.get('');
}

function childrenFirst(node: Package): Package[] {
  return [...node.children.flatMap(childrenFirst), node];
}

function levelByLevel(root: Package): Package[] {
  const queue = [root];
  for (const { children } of queue) queue.push(...children);
  return queue;
}

function foldersBelow({ folder, children }: Package): string[] {
  return [folder, ...children.flatMap(foldersBelow)];
}

function stepsOf(workspace: Workspace, node: Package): Omit<PlannedStep, 'position'>[] {
  const [kptfile] = workspace.inFile(node.file);
  if (!kptfile) return [];
  const scope = foldersBelow(node);
  return (['mutator', 'validator'] as const).flatMap((stage) =>
    (node.kptfile.pipeline?.[`${stage}s`] ?? []).map((entry, index) => {
      const image = entry.image ? resolveImage(entry.image, entry.tag) : undefined;
      return {
        package: node.folder,
        scope,
        stage,
        entry,
        function: entry.image || (entry.exec ?? ''),
        image,
        builtIn: image && findBuiltIn(image),
        at: fieldOf(kptfile, ['pipeline', `${stage}s`, index]),
      };
    }),
  );
}
