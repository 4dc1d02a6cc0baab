import type { Workflow } from '@veranda/workflow';
import { Acknowledgements } from './checks/acknowledgements';
import type { PorchDeps } from './checks/overwritten-edits';
import { porchCheck } from './checks/porch-result';
import type { PorchSetting } from './cluster/porch';
import { Porches } from './cluster/porches';
import { PorchVariants } from './variants/porch-variants';

export interface PorchParts extends Pick<PorchDeps, 'acknowledgements' | 'restorations'> {
  readonly porches: Porches;
  readonly porchVariants: PorchVariants;
}

/** Gives a workflow that has not started the repositories, variants and check of each connected cluster's Porch. */
export function connectPorch(workflow: Workflow, setting: Omit<PorchSetting, 'compute'>): PorchParts {
  const { clusters, compute, records, clock } = workflow;
  const porches = new Porches(clusters, { ...setting, compute });
  const porchVariants = new PorchVariants(workflow, porches);
  const parts = {
    porches,
    porchVariants,
    acknowledgements: new Acknowledgements(records, clock),
    restorations: new WeakMap(),
  };
  workflow.extend({ repositories: porches, variants: porchVariants, checks: [porchCheck({ ...workflow, ...parts })] });
  return parts;
}
