import { createHash } from 'node:crypto';
import { bytesOf, type Files, isKptfilePath, readPackage, textOf } from '@veranda/krm';
import { type Change, diffPackages } from '@veranda/merge';
import { Secrets } from '../../secrets/secrets';

export interface KeyedChange {
  /** Equal where two sites make the same change. */
  readonly key: string;
  /** `secret` if its file holds any secret value. */
  readonly change: Change & { readonly secret: boolean };
}

type Mask = (text: string) => string;

/** Text never holds NUL, so nothing that a user wrote can pass for one of these. */
const [OWN_NAME, OWN_NAMESPACE] = ['\0name', '\0namespace'];

/**
 * The changes between two versions of a site's package, keyed without regard to what is the site's own: its `names`,
 * the namespaces that it already uses, and the lines of a text that did not change.
 */
export function keyedChanges(before: Files, after: Files, names: readonly string[]): KeyedChange[] {
  const mask = maskOf(names);
  const namespaceOf = (value: unknown): unknown => (value as Namespaced | undefined)?.metadata?.namespace;
  const namespaces = new Set(readPackage(before).resources.map(({ value }) => namespaceOf(value)));
  const inOwnNamespace = (value: unknown): unknown =>
    namespaceOf(value) !== undefined && namespaces.has(namespaceOf(value))
      ? { ...(value as object), metadata: { ...(value as Namespaced).metadata, namespace: OWN_NAMESPACE } }
      : value;

  const changes = diffPackages(before, after, { comments: true });
  const withSecrets = filesWithSecrets(new Set(changes.map(({ file }) => file)), before, after);
  return changes.map((change) => {
    const { file, resource, path, aspect } = change;
    const isOpaque = resource === null && change.before === undefined && change.after === undefined;
    const sides = isOpaque ? [before, after].map((files) => contentOf(files, file)) : [change.before, change.after];
    const [old, now] = path.length === 0 ? sides.map(inOwnNamespace) : sides;
    const values = isLines(old) && isLines(now) ? lineChanges(old, now) : [old, now];
    const what = [file, isKptfilePath(file) ? '' : resource, path, change.change, aspect, values];
    const text = JSON.stringify(what, (_key, value) =>
      typeof value === 'string' ? mask(value) : typeof value === 'bigint' ? { '\0integer': String(value) } : value,
    );
    return { key: digest(text), change: { ...change, secret: withSecrets.has(file) } };
  });
}

export function digest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 32);
}

interface Namespaced {
  readonly metadata?: { readonly namespace?: unknown };
}

/** Only whole words, so that the site `eu` is not seen in `queue`. */
function maskOf(names: readonly string[]): Mask {
  const words = names.toSorted((a, b) => b.length - a.length).map((name) => name.replace(/[^\w]/g, '\\$&'));
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${words.join('|')})(?![A-Za-z0-9])`, 'g');
  return (text) => text.replace(pattern, (name) => OWN_NAME + names.indexOf(name));
}

function filesWithSecrets(paths: ReadonlySet<string>, ...versions: readonly Files[]): Set<string> {
  const secrets = Secrets.in(...versions);
  return new Set([...paths].filter((path) => secrets.areInFile(path, ...versions)));
}

function contentOf(files: Files, path: string): string | undefined {
  const file = files.get(path);
  return file && (textOf(file) ?? digest(bytesOf(file)));
}

function isLines(value: unknown): value is string {
  return typeof value === 'string' && value.includes('\n');
}

/** Each side's own lines with the line above them; or the whole texts, if the lines that both have moved about. */
function lineChanges(before: string, after: string): unknown[] {
  const split = (text: string, other: string): { shared: string; own: unknown[] } => {
    const [lines, others] = [text.split('\n'), new Set(other.split('\n'))];
    return {
      shared: lines.filter((line) => others.has(line)).join('\n'),
      own: lines.flatMap((line, at) => (others.has(line) ? [] : [[lines[at - 1], line]])),
    };
  };
  const [old, now] = [split(before, after), split(after, before)];
  return old.shared === now.shared ? [old.own, now.own] : [before, after];
}
