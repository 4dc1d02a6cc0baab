import { configSchema, requireConfig, text } from '../toolkit/config';
import { type BuiltInFunction, FunctionError } from '../toolkit/contract';
import { optionalSetting } from '../toolkit/settings';

const ACTIONS = ['deny', 'warn', 'dryrun'];
const FIELD = ['spec', 'enforcementAction'];

export const setEnforcementAction: BuiltInFunction = {
  name: 'set-enforcement-action',
  description: 'Sets what Gatekeeper does when a constraint is violated.',
  configSchema: configSchema({
    data: { type: 'object', properties: { enforcementAction: { ...text('The action to set.'), enum: ACTIONS } } },
  }),
  run(call): void {
    const config = requireConfig(call, 'ConfigMap');
    const action = optionalSetting(config, 'data', 'enforcementAction');
    if (!action) {
      const message = `The config has no \`enforcementAction\`. Set it to one of: ${ACTIONS.join(', ')}.`;
      throw new FunctionError(message, config.at('data'));
    }
    const constraints = call.items.filter(({ before }) => before.apiVersion === 'constraints.gatekeeper.sh/v1beta1');
    call.report({ severity: 'info', message: `Constraints set to ${action.value}: ${constraints.length}.` });
    for (const item of constraints) {
      item.set(FIELD, action.value, action);
      call.report({ severity: 'info', message: `Set to ${action.value}.`, at: item.at(...FIELD) });
    }
  },
};
