import { annotationOf, identityOf, listAt, valueAt } from '@veranda/krm';
import { configSchema, requireConfig, text } from '../../toolkit/config';
import { type BuiltInFunction, FunctionError, type Item, type Source } from '../../toolkit/contract';
import { optionalSetting } from '../../toolkit/settings';
import { isKptfile, type SetterConfig, setterConfigFinder } from '../setters/setter-configs';

const SETTER = 'project-id';
const ANNOTATION = 'cnrm.cloud.google.com/project-id';

export const setProjectId: BuiltInFunction = {
  name: 'set-project-id',
  description: 'Gives packages a project-id setter, and Config Connector resources a project, where they have none.',
  configSchema: configSchema({
    data: { type: 'object', properties: { [SETTER]: text('The ID of the project.') }, additionalProperties: true },
  }),
  run(call): void {
    const config = requireConfig(call, 'ConfigMap');
    const project = optionalSetting(config, 'data', SETTER);
    if (!project) throw new FunctionError('The config has no `project-id`. Name the project.', config.at('data'));
    const kptfiles = call.items.filter(isKptfile);
    if (kptfiles.length === 0) throw new FunctionError("No Kptfile is selected. Widen the step's selectors.");
    const configsOf = setterConfigFinder(call.items);
    for (const kptfile of kptfiles) ensureSetter(kptfile, configsOf(kptfile)[0], project);
    for (const item of call.items) {
      const { group } = identityOf(item.before);
      const inProject = group.endsWith('.cnrm.cloud.google.com') && group !== 'core.cnrm.cloud.google.com';
      if (inProject && annotationOf(item.before, ANNOTATION) === undefined) {
        item.set(['metadata', 'annotations', ANNOTATION], project.value, project);
      }
    }
  },
};

function ensureSetter(kptfile: Item, setters: SetterConfig | undefined, project: Source): void {
  if (!setters) {
    const step = { image: 'gcr.io/kpt-fn/apply-setters:v0.2', configMap: { [SETTER]: project.value } };
    kptfile.set(['pipeline', 'mutators'], [...listAt(kptfile.before, 'pipeline', 'mutators'), step], project);
    return;
  }
  const { holder, path, step } = setters;
  if (!holder) {
    const message =
      "The config of this step is missing or not selected. Create it, or widen set-project-id's selectors.";
    throw new FunctionError(message, kptfile.at(...step, 'configPath'));
  }
  if ((valueAt(holder.before, [...path, SETTER]) ?? '') === '') holder.set([...path, SETTER], project.value, project);
}
