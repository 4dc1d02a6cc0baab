import { HELM_TASKS } from '@veranda/helm';
import { KUSTOMIZE_TASKS } from '@veranda/kustomize';
import { RISK_TASKS } from '@veranda/policy';
import { PORCH_TASKS } from '@veranda/porch';
import { TARGET_TASKS } from '@veranda/targets';
import { WORKFLOW_TASKS } from '@veranda/workflow/tasks';
import { maskAnswer, maskRenderReport } from '../access/mask-answer';

/** All that `compute` may be given, by the name under which a worker finds it. */
export const TASKS: Readonly<Record<string, (...args: never[]) => unknown>> = {
  ...HELM_TASKS,
  ...KUSTOMIZE_TASKS,
  ...TARGET_TASKS,
  ...RISK_TASKS,
  ...WORKFLOW_TASKS,
  ...PORCH_TASKS,
  maskAnswer,
  maskRenderReport,
};
