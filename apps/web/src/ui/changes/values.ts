import type { Change } from '@veranda/api';

/** Whether showing a change would show a Secret's content. `kubectl apply` copies that into an annotation too. */
export function isSecret({ resource, path }: Pick<Change, 'resource' | 'path'>): boolean {
  if (!resource?.startsWith('Secret/')) return false;
  const [top, next] = path;
  if (top === 'metadata') return next === undefined || next === 'annotations';
  return top === undefined || top === 'data' || top === 'stringData';
}

/** A value laid out like YAML, for reading only. A string is quoted wherever it could pass for another type. */
export function showValue(value: unknown): string {
  if (typeof value === 'string') return looksLikeAnotherType(value) ? JSON.stringify(value) : value;
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return JSON.stringify(value);
  if (Array.isArray(value)) return value.map((item) => `- ${indented(item).trimStart()}`).join('\n');
  return Object.entries(value)
    .map(([key, item]) => (takesOwnLines(item) ? `${key}:\n${indented(item)}` : `${key}: ${showValue(item)}`))
    .join('\n');
}

/** A value's type, in YAML's words. */
export function typeName(value: unknown): string {
  if (typeof value !== 'object') return typeof value;
  if (value === null) return 'null';
  return Array.isArray(value) ? 'list' : 'map';
}

function indented(value: unknown): string {
  return showValue(value).trimEnd().replace(/^/gm, '  ');
}

function takesOwnLines(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('\n');
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

function looksLikeAnotherType(text: string): boolean {
  if (text.includes('\n')) return false;
  return text !== text.trim() || !Number.isNaN(Number(text)) || /^(true|false|null|\[\]|\{\})$/i.test(text);
}
