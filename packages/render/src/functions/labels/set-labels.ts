import { isLocalConfig, valueAt } from '@veranda/krm';
import { configSchema, requireConfig, stringMap } from '../../toolkit/config';
import { type BuiltInFunction, FunctionError } from '../../toolkit/contract';
import { FIELD_SPECS_SCHEMA, fieldsNamedBy, readFieldSpecs } from '../../toolkit/field-specs';
import { readPairs } from '../../toolkit/settings';
import { tagIsBefore } from '../../toolkit/tags';
import { earlyLabelFields, labelFields } from './label-fields';

const KINDLESS =
  'This kustomization has no `kind`, so it is taken for a workload and given a `spec`, which kustomize refuses. ' +
  'Add `kind: Kustomization` and remove the `spec`.';

export const setLabels: BuiltInFunction = {
  name: 'set-labels',
  description: 'Adds labels to resources, their selectors and their templates.',
  configSchema: configSchema({
    data: stringMap('The labels to set.'),
    labels: stringMap('The labels to set.'),
    additionalLabelFields: FIELD_SPECS_SCHEMA,
    fieldSpecs: FIELD_SPECS_SCHEMA,
  }),
  run(call): void {
    const early = tagIsBefore(call.tag, '0.2.0');
    const config = requireConfig(call, 'ConfigMap', 'SetLabels', ...(early ? ['SetLabelConfig'] : []));
    const labels = readPairs(config, 'labels');
    const extra = early ? readFieldSpecs(config, 'additionalLabelFields') : [];
    if (labels.length === 0) {
      const message = 'The config has no labels. Add the labels to set.';
      if (early) throw new FunctionError(message, config.at('labels'));
      call.report({ severity: 'warning', message, at: config.at('labels') });
      return;
    }
    let count = 0;
    for (const item of call.items) {
      const { before } = item;
      if (!early && isLocalConfig(before)) continue;
      if (!early && !before.kind) call.report({ severity: 'warning', message: KINDLESS, at: item.at() });
      const { complete, partial } = early ? earlyLabelFields(before) : labelFields(before);
      const maps = [...complete, ...fieldsNamedBy(extra, before)];
      for (const [key, label] of labels) {
        const having = partial.filter((map) => valueAt(before, [...map, key]) !== undefined);
        for (const map of [...maps, ...having]) item.set([...map, key], label.value, label);
        count += maps.length + having.length;
      }
    }
    call.report({ severity: 'info', message: `Labels set: ${count}.` });
  },
};
