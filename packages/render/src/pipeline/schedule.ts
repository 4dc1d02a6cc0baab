import { append, foldersAbove } from '@veranda/krm';
import type { FunctionConfig } from '../toolkit/contract';
import type { PlannedStep } from './plan-steps';
import type { ResourceState } from './resource-state';

/** Which mutators have run on a resource and which are to come, found without a scan of all the steps. */
export class Schedule {
  private readonly mutators = new Map<string, PlannedStep[]>();
  private readonly runs = new Map<number, { step: PlannedStep; config: FunctionConfig }[]>();

  constructor(steps: readonly PlannedStep[]) {
    for (const step of steps) if (step.stage === 'mutator') append(this.mutators, step.package, step);
  }

  record(step: PlannedStep, config: FunctionConfig, selected: readonly ResourceState[]): void {
    const run = { step, config };
    for (const { id } of selected) append(this.runs, id, run);
  }

  /** The configs with which a step's function has run on a resource. */
  earlier({ builtIn }: PlannedStep, id: number): FunctionConfig[] {
    return (this.runs.get(id) ?? []).filter(({ step }) => step.builtIn === builtIn).map(({ config }) => config);
  }

  /** The steps after this one that run its function over the package in `folder`. */
  later({ builtIn, position }: PlannedStep, folder: string): PlannedStep[] {
    return [...new Set([folder, ...foldersAbove(folder), ''])]
      .flatMap((owner) => this.mutators.get(owner) ?? [])
      .filter((step) => step.builtIn === builtIn && step.position > position)
      .sort((a, b) => a.position - b.position);
  }
}
