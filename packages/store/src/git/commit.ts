import type { Actor } from '../package-store';
import type { GitObject } from './cat-file';

export interface Commit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Actor;
  readonly committer: Actor;
  readonly at: string;
  readonly message: string;
}

export function parseCommit({ id, content }: GitObject): Commit {
  const text = content.toString();
  const end = text.includes('\n\n') ? text.indexOf('\n\n') : text.length;
  const headers = text.slice(0, end).split('\n');
  const values = (name: string): string[] =>
    headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const [author, seconds] = parseSignature(values('author')[0]);
  const [committer] = parseSignature(values('committer')[0]);
  return {
    id,
    tree: values('tree')[0] ?? '',
    parents: values('parent'),
    author,
    committer,
    at: new Date(seconds * 1000).toISOString(),
    message: text.slice(end + 2),
  };
}

function parseSignature(line = ''): [who: Actor, seconds: number] {
  const [, name = '', email = '', seconds = 0] = /^([^<]*)<([^>]*)> (\d{1,11})?/.exec(line) ?? [];
  return [{ name: name.trim(), email }, Number(seconds)];
}
