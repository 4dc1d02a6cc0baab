import { identityOf, isScalar, type PipelineFunction, type Selector, type ValueMap, valueAt } from '@veranda/krm';

/** Whether a step's function gets to see a resource. */
export function isSelected({ selectors = [], exclude = [] }: PipelineFunction, resource: ValueMap): boolean {
  return (
    (selectors.length === 0 || selectors.some((selector) => matches(selector, resource))) &&
    !exclude.some((selector) => !isEmpty(selector) && matches(selector, resource))
  );
}

function isEmpty({ labels = {}, annotations = {}, ...names }: Selector): boolean {
  return Object.keys({ ...labels, ...annotations }).length === 0 && !Object.values(names).some(Boolean);
}

function matches(selector: Selector, resource: ValueMap): boolean {
  const own = { ...identityOf(resource), apiVersion: resource.apiVersion };
  const hasAll = (field: 'labels' | 'annotations'): boolean =>
    Object.entries(selector[field] ?? {}).every(([key, wanted]) => {
      const value = valueAt(resource, ['metadata', field, key]);
      return isScalar(value) && String(value ?? '') === wanted;
    });
  return (
    (['apiVersion', 'kind', 'name', 'namespace'] as const).every(
      (key) => !selector[key] || selector[key] === own[key],
    ) &&
    hasAll('labels') &&
    hasAll('annotations')
  );
}
