import { z } from 'zod';
import type { Actor } from '../package-store';

/** Porch's `kpt:` line. A line whose members have other types is void, as it is for Porch. */
const annotationSchema = z.object({
  package: z.string().optional(),
  workspaceName: z.string().optional(),
  revision: z.string().optional(),
  task: z.looseObject({ type: z.string().optional() }).nullish(),
});

/** Veranda's own `veranda:` line, which Porch ignores. */
const noteSchema = z.looseObject({
  action: z.string(),
  /** On a draft or an approval: the branch that it is for. */
  branch: z.string().optional(),
  /** On a draft's first commit: who wrote the unpublished work that it was made from. */
  sourceAuthors: z.array(z.object({ name: z.string(), email: z.string() })).optional(),
  /** On a proposal: the digests of the remote bases that can move under it. */
  bases: z.array(z.string()).optional(),
  /** On a catch-up: the commit of the branch whose files it has around the package. */
  base: z.string().optional(),
  /** On a draft: the branch to which its changes outside the package were moved. */
  setAside: z.string().optional(),
  /** On a guard, and on a step of the package `.`: its folder. */
  path: z.string().optional(),
  /** On a step of a draft of `.`: what it is afterwards. */
  state: z.string().optional(),
  /** On a step or a published change of `.`: its draft's workspace. */
  workspace: z.string().optional(),
  /** On a published change of `.`: what its approver said. */
  approval: z.string().optional(),
  /** On a commit for a pull request: the branch of that. */
  head: z.string().optional(),
  /** On a receipt: the commit that its tag names, and the pull request that brought it. */
  merged: z.string().optional(),
  pullRequest: z.object({ number: z.int().nullable(), url: z.string().nullable() }).optional(),
  /** On a guard: the highest number ever given. */
  highest: z.int().nonnegative().optional(),
});

export type Annotation = z.infer<typeof annotationSchema>;
export type Note = z.infer<typeof noteSchema>;

export interface MessageParts {
  readonly subject: string;
  /** The user's words. */
  readonly reason?: string | undefined;
  readonly note: Note;
  readonly annotation?: Annotation | undefined;
  readonly coAuthors?: readonly Actor[];
}

const LINE_BREAK = /\r\n|[\n\r\v\f\u0085\u2028\u2029]/;
const MAX_SUBJECT = 200;
const MAX_REASON = 16_384;

/** Every line of the user's words is quoted, so that none can pass for an annotation or a trailer. */
export function formatMessage({ subject, reason = '', note, annotation, coAuthors = [] }: MessageParts): string {
  const words = reason.replaceAll('\0', '').trim().slice(0, MAX_REASON);
  const quoted = words === '' ? [] : [`> ${words.split(LINE_BREAK).join('\n> ')}`];
  const data = [`veranda:${JSON.stringify(note)}`, ...(annotation ? [`kpt:${JSON.stringify(annotation)}`] : [])];
  const trailers = coAuthors.map(({ name, email }) => `Co-authored-by: ${name} <${email}>`);
  return `${[subject, ...quoted, [...data, ...trailers].join('\n')].join('\n\n')}\n`;
}

/** A message that is all the caller's words, where the first line should still read as a subject. */
export function plainMessage(text: string): string {
  const lines = text.replaceAll('\0', '').trim().split(LINE_BREAK);
  return `${lines.map((line) => (isDataLine(line) ? `> ${line}` : line)).join('\n')}\n`;
}

/** The first line of a user's words, as a subject. */
export function subjectOf(text: string): string {
  return plainMessage(text).split('\n')[0]?.slice(0, MAX_SUBJECT) ?? '';
}

export function annotationsOf(message: string, path: string): Annotation[] {
  return dataOf(message, 'kpt:', annotationSchema).filter((annotation) => annotation.package === path);
}

export function noteOf(message: string): Note | undefined {
  return dataOf(message, 'veranda:', noteSchema)[0];
}

/** What a person wrote: the quoted words in Veranda's commits, and all but the annotations in others. */
export function reasonOf(message: string): string {
  const lines = message.split('\n');
  const words = noteOf(message)
    ? lines.filter((line) => line.startsWith('> ')).map((line) => line.slice(2))
    : lines.filter((line) => !isDataLine(line));
  return words.join('\n').trim();
}

function isDataLine(line: string): boolean {
  return /^\s*(kpt|veranda):/.test(line);
}

function dataOf<T>(message: string, prefix: string, schema: z.ZodType<T>): T[] {
  return message.split('\n').flatMap((line) => {
    const text = line.trim();
    try {
      return text.startsWith(prefix) ? [schema.parse(JSON.parse(text.slice(prefix.length)))] : [];
    } catch {
      return [];
    }
  });
}

/** Each person once. */
export function distinct(actors: readonly Actor[]): Actor[] {
  return [...new Map(actors.map((actor) => [actor.email, actor])).values()];
}
