import { type Change, type Conflict, MASKED, maskedChange, maskedConflict } from '@veranda/api';

/** A replacer for JSON. The API sends secrets to those who may see them, but a script's output ends up in logs. */
export function withoutSecrets(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if ('masked' in value && typeof value.masked === 'string' && 'text' in value) return { ...value, text: value.masked };
  if (!('secret' in value) || value.secret !== true) return value;
  if ('sides' in value) return maskedConflict(value as Conflict);
  if ('typeChanged' in value) return maskedChange(value as Change);
  if ('sources' in value && Array.isArray(value.sources)) {
    const sources = value.sources.map((source) => ({ ...source, value: MASKED }));
    return { ...value, sent: MASKED, stored: MASKED, sources };
  }
  return value;
}
