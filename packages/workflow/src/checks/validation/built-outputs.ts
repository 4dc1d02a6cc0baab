import { type Files, isKustomizationPath, sameFiles, VerandaError } from '@veranda/krm';
import { overlaysOf } from '@veranda/kustomize';
import { type RenderResult, validatePackage } from '@veranda/render';
import { plainLabels, sourceOf } from '@veranda/targets';
import type { ComputeDeps } from '../../basics/dependencies';
import type { BuildSubject } from '../../targets/build-tools';
import type { BuildDeps } from '../output/manifests';
import type { Output } from './introduced';

/** An overlay whose output is not known. */
export interface Unbuilt {
  readonly overlay: string;
  readonly reason: string;
}

export async function plainOutput({ compute }: ComputeDeps, files: Files, render: RenderResult): Promise<Output> {
  const findings = (sameFiles(files, render.files) && render.findings) || (await compute(validatePackage, files));
  return { overlay: null, findings, resources: () => compute(plainLabels, files) };
}

/** The folders that kustomize deploys: those that no other builds on. */
export async function overlaysToValidate(files: Files): Promise<string[]> {
  if (![...files.keys()].some(isKustomizationPath)) return [];
  return (await overlaysOf(files)).filter(({ required }) => required).map(({ folder }) => folder);
}

export async function builtOutput(
  deps: BuildDeps,
  owner: BuildSubject,
  files: Files,
  overlay: string,
): Promise<Output | Unbuilt> {
  const { builder, fetching } = deps.builders.toolsFor(deps, owner);
  try {
    const { findings, resources } = await builder.build(sourceOf(files), overlay, fetching);
    return { overlay, findings: await findings(), resources };
  } catch (error) {
    if (!(error instanceof VerandaError) || error.code === 'worker-limit') throw error;
    return { overlay, reason: error.message };
  }
}
