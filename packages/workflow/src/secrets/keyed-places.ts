import { isCollection, isMap, parseYamlWhere, stringAt, type YamlNode } from '@veranda/krm';
import { assignedIn, type Place } from './places';

/** Keys count from here, so that a value has the same one in a values file, a HelmRelease and an Application. */
const OPENS_VALUES = /^(values|valuesObject|valuesInline|values\.ya?ml)$/;
/** What else in a resource or a kustomization may be handed to a chart, or be copied by a replacement. */
const OPENS_DATA = /^(helm|patch|patches|data|substitute|literals)$/;
const OF_KUSTOMIZATION = ['resources', 'bases', 'components', 'helmCharts', 'patches', 'configMapGenerator'];

/** Each value of a text that a build may put into a Secret, with the path to it as its key. */
export function keyedPlaces(text: string, offset = 0, steps: readonly string[] = []): Place[] {
  return parseYamlWhere(text, () => true).parts.flatMap(({ document: { root, value, text: own }, offset: at }) => {
    if (!root || !isCollection(root.node)) return [];
    const isResource =
      isMap(value) &&
      (('kind' in value && 'apiVersion' in value) || OF_KUSTOMIZATION.some((key) => Array.isArray(value[key])));
    return placesAt(root.node, isResource ? [] : steps, !isResource, own, offset + at);
  });
}

function placesAt(node: YamlNode, steps: readonly string[], isOpen: boolean, text: string, offset: number): Place[] {
  if (node.kind === 'alias') return placesAt(node.target, steps, isOpen, text, offset);
  if (isCollection(node))
    return node.entries.flatMap(({ key, node: inner }, index) => {
      const step = key ?? stringAt(inner.value, 'name') ?? stringAt(inner.value, 'path') ?? String(index);
      const opensValues = OPENS_VALUES.test(step);
      const opens = isOpen || opensValues || OPENS_DATA.test(step);
      return placesAt(inner, opensValues ? [] : [...steps, step], opens, text, offset);
    });
  if (!isOpen || node.value === null || typeof node.value === 'boolean') return [];
  const [value, start] = [String(node.value), offset + node.start];
  const values = [value, ...(steps.includes('literals') ? assignedIn(value) : [])];
  const whole = { start, end: offset + node.end, values, key: steps.join('.') };
  if (node.style !== 'literal') return [whole];
  // A block may be YAML of its own, as Argo CD's values and a kustomization's patches are.
  const body = text.indexOf('\n', node.start) + 1;
  const inner = keyedPlaces(text.slice(body, node.end), offset + body, steps);
  return [...(steps.length === 0 || steps.at(-1) === 'patch' ? [] : [{ ...whole, start: offset + body }]), ...inner];
}
