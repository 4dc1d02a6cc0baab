import {
  editResource,
  type FieldPresentation,
  identityLabel,
  identityOf,
  isEncryptedResource,
  positionOf,
  type Resource,
  sameValue,
  type ValueMap,
  VerandaError,
  type YamlDocument,
} from '@veranda/krm';

/** Edits a resource for someone who is not there to see it, and so refuses to break the MAC of an encrypted one. */
export function editUnencrypted(
  resource: Resource,
  value: ValueMap,
  purpose: string,
  presentations: readonly FieldPresentation[] = [],
): YamlDocument {
  if (!isEncryptedResource(resource)) return editResource(resource.document, value, presentations);
  if (sameValue(resource.value, value)) return resource.document;
  const place = `${resource.file}:${positionOf(resource, []).line}`;
  const message = `${place}: ${identityLabel(identityOf(resource.value))} is encrypted with SOPS, so ${purpose} would break its MAC. Keep it unencrypted, and put its secrets in another resource.`;
  throw new VerandaError('invalid', 'encrypted', message);
}
