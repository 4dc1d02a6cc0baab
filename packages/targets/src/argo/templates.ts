import { isMap, isScalar, listAt, stringAt, type Value, type ValueMap, VerandaError } from '@veranda/krm';
import { printed } from './go-functions';
import { runGoTemplate } from './go-template';

/** How an ApplicationSet fills in its templates: with `{{name}}`, or with Go's templates. */
export interface Templates {
  readonly isGo: boolean;
  /** Plain templates know only flat names, such as `values.region`. */
  parametersOf(facts: ValueMap): ValueMap;
  fill(text: string, parameters: ValueMap): string;
  /** The same, but a Go template that needs other parameters stays as it is. */
  fillIfKnown(text: string, parameters: ValueMap): string;
  /** Each text in a value, keys included. */
  fillAll(value: Value, parameters: ValueMap): Value;
}

export function templatesOf(spec: ValueMap): Templates {
  const isGo = spec.goTemplate === true;
  const isStrict = listAt(spec, 'goTemplateOptions').includes('missingkey=error');
  const fill = (text: string, parameters: ValueMap): string => {
    if (!text.includes('{{')) return text;
    if (isGo) return runGoTemplate(text, parameters, isStrict);
    return text.replace(/\{\{([^{}]*)\}\}/g, (written, name: string) => stringAt(parameters, name.trim()) ?? written);
  };
  const fillIfKnown = (text: string, parameters: ValueMap): string => {
    try {
      return isGo ? runGoTemplate(text, parameters, true) : fill(text, parameters);
    } catch (error) {
      if (error instanceof VerandaError) return text;
      throw error;
    }
  };
  const fillAll = (value: Value, parameters: ValueMap): Value => {
    if (typeof value === 'string') return fill(value, parameters);
    if (Array.isArray(value)) return value.map((item) => fillAll(item, parameters));
    if (!isMap(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [fill(key, parameters), fillAll(field, parameters)]),
    );
  };
  return { isGo, parametersOf: (facts) => (isGo ? facts : flattened(facts)), fill, fillIfKnown, fillAll };
}

export function flattened(value: ValueMap): Record<string, string> {
  const entries = (part: Value, name: string): [string, string][] =>
    isScalar(part)
      ? [[name, part === null ? '<nil>' : printed(part)]]
      : Object.entries(part).flatMap(([key, child]) => entries(child, name ? `${name}.${key}` : key));
  return Object.fromEntries(entries(value, ''));
}
