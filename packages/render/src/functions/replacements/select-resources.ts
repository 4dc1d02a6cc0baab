import {
  type FieldPath,
  identityOf,
  mapAt,
  messageOf,
  parseLabelSelector,
  splitApiVersion,
  stringAt,
  type ValueMap,
} from '@veranda/krm';
import { type FieldRef, FunctionError } from '../../toolkit/contract';
import { IDENTITY_KEYS, type Identifier, type Target, type TargetSelector } from './replacements-config';

type Test = (resource: ValueMap) => boolean;

export function identifies(identifier: Identifier, resource: ValueMap): boolean {
  if (identifier.kind && identifier.kind !== resource.kind) return false;
  const own = { ...identityOf(resource), ...splitApiVersion(stringAt(resource, 'apiVersion') ?? '') };
  return givenKeys(identifier).every((key) => String(identifier[key]) === own[key]);
}

export function givenKeys(identifier: Identifier): (keyof Identifier)[] {
  return IDENTITY_KEYS.filter((key) => (identifier[key] ?? '') !== '');
}

/** As in `select`, all the fields of one `reject` entry must match. An empty entry rejects nothing. */
export function targetTest({ select, reject }: Target, at: (...path: FieldPath) => FieldRef): Test {
  const selects = selectorTest(select, at('select'));
  const rejections = (reject ?? []).flatMap((entry, index) =>
    entry && (givenKeys(entry).length > 0 || entry.labelSelector || entry.annotationSelector)
      ? selectorTest(entry, at('reject', index))
      : [],
  );
  return (resource) => selects(resource) && !rejections.some((rejects) => rejects(resource));
}

export function selectorTest(selector: TargetSelector, at: FieldRef): Test {
  const { labelSelector, annotationSelector } = selector;
  const parsed = (text: string | null | undefined): ReturnType<typeof parseLabelSelector> => {
    try {
      return parseLabelSelector(text ?? '');
    } catch (error) {
      throw new FunctionError(messageOf(error), at);
    }
  };
  const [labels, annotations] = [parsed(labelSelector), parsed(annotationSelector)];
  return (resource) =>
    identifies(selector, resource) &&
    labels(mapAt(resource, 'metadata', 'labels')) &&
    annotations(mapAt(resource, 'metadata', 'annotations'));
}
