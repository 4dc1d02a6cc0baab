import { type FieldPath, identityOf, mapAt, splitApiVersion, stringAt, type ValueMap } from '@veranda/krm';
import type { FieldRef } from '../../toolkit/contract';
import { parseLabelSelector } from './label-selector';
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

/** As in kustomize, the names of a `reject` entry and its selectors each reject on their own. */
export function targetTest({ select, reject }: Target, at: (...path: FieldPath) => FieldRef): Test {
  const selected = metadataTest(select, at('select'));
  const rejections = (reject ?? []).flatMap((entry, index): Test[] => [
    ...(entry && givenKeys(entry).length > 0 ? [(resource: ValueMap) => identifies(entry, resource)] : []),
    ...(entry?.labelSelector || entry?.annotationSelector ? [metadataTest(entry, at('reject', index))] : []),
  ]);
  return (resource) =>
    identifies(select, resource) && selected(resource) && !rejections.some((rejects) => rejects(resource));
}

function metadataTest({ labelSelector, annotationSelector }: TargetSelector, at: FieldRef): Test {
  const labels = parseLabelSelector(labelSelector ?? '', at);
  const annotations = parseLabelSelector(annotationSelector ?? '', at);
  return (resource) =>
    labels(mapAt(resource, 'metadata', 'labels')) && annotations(mapAt(resource, 'metadata', 'annotations'));
}
