import { userInfo } from 'node:os';
import { resolve } from 'node:path';
import { VerandaError } from '@veranda/krm';
import type { Actor } from '../package-store';
import { wordsOf } from './failures';
import { GitRunner } from './runner';

/** Makes a bare repository whose HEAD is `main`. One that exists keeps its content. */
export async function initBareRepository(folder: string): Promise<void> {
  const args = ['init', '--quiet', '--bare', '--template=', '--initial-branch=main', '--', resolve(folder)];
  const { status, stderr } = await new GitRunner().local(args);
  if (status === 0) return;
  throw new VerandaError('invalid', 'git-failed', `Git could not make a repository in ${folder}: ${wordsOf(stderr)}`);
}

/** Gives the `main` of a new bare repository its first commit, of regular files. */
export async function commitFirstFiles(
  folder: string,
  texts: Readonly<Record<string, string>>,
  author: Actor,
): Promise<void> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const files = Object.entries(texts).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
  const stream = `commit refs/heads/main\ncommitter ${author.name} <${author.email}> now\n${data('First version')}${files.join('')}`;
  const { status, stderr } = await new GitRunner().local(
    [`--git-dir=${resolve(folder)}`, 'fast-import', '--quiet', '--date-format=now'],
    stream,
  );
  if (status !== 0)
    throw new VerandaError('invalid', 'git-failed', `Git could not write to ${folder}: ${wordsOf(stderr)}`);
}

/** Whom the user's own commits would name, or else the account that runs Veranda. */
export async function localGitIdentity(): Promise<Actor> {
  const runner = new GitRunner();
  const setting = async (key: string): Promise<string> => (await runner.local(['config', '--get', key])).stdout.trim();
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, EMAIL } = process.env;
  return {
    name: GIT_AUTHOR_NAME || (await setting('user.name')) || accountName(),
    email: GIT_AUTHOR_EMAIL || (await setting('user.email')) || EMAIL || `${accountName()}@localhost`,
  };
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // Containers often run under an id that has no account.
    return 'veranda';
  }
}
