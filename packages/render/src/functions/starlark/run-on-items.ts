import { getField, KUBERNETES_OPEN_API, type Value } from '@veranda/krm';
import { fromStarlark, runScript, StarlarkError, struct, toStarlark } from '@veranda/starlark';
import { adoptItems, toResourceList } from '../../protocol/resource-list';
import { changedPaths } from '../../provenance/changed-paths';
import { type FunctionCall, FunctionError, type Source } from '../../toolkit/contract';
import { modulesFor } from './modules';

export function runOnItems(call: FunctionCall, script: Source): void {
  const sent = new Set(call.items);
  adoptItems(call, getField(evaluate(call, script), 'items'));
  const source = { ...script, value: `the script in ${script.at?.resource}` };
  for (const item of call.items) {
    for (const path of sent.has(item) ? changedPaths(item.before, item.value) : [[]]) item.cite(path, source);
  }
}

/** The ResourceList as the script leaves it. */
function evaluate(call: FunctionCall, script: Source): Value {
  try {
    const resourceList = toStarlark(toResourceList(call));
    const ctx = struct({
      resource_list: resourceList,
      environment: toStarlark({}),
      open_api: () => toStarlark(KUBERNETES_OPEN_API),
    });
    runScript(script.value, { predeclared: { ctx }, modules: modulesFor(call.tag), print: call.log });
    return fromStarlark(resourceList) as Value;
  } catch (error) {
    if (!(error instanceof StarlarkError)) throw error;
    for (const frame of error.callStack) call.log(`line ${frame.line}, in ${frame.function}`);
    const where = error.line === undefined ? 'In `ctx.resource_list`' : `Line ${error.line} of the script`;
    throw new FunctionError(`${where}: ${error.reason}`, script.at && { ...script.at, line: error.line });
  }
}
