import type { CommentOptions } from '../git-host';

export interface Comment {
  readonly id: number;
  readonly author: string | undefined;
  readonly body: string;
}

/** The comments of one pull request. */
export interface Comments {
  list(): Promise<Comment[]>;
  ownName(): Promise<string>;
  add(body: string): Promise<unknown>;
  edit(id: number, body: string): Promise<unknown>;
}

export async function keepComment(
  comments: Comments,
  marker: string,
  body: string,
  { onlyUpdate }: CommentOptions = {},
): Promise<void> {
  const mark = `<!-- ${marker.replace(/[^\w:./ -]|-(?=-)/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)} -->`;
  const text = `${mark}\n\n${body}`.trimEnd();
  const marked = (await comments.list()).filter((comment) => comment.body.startsWith(mark));
  // Anyone can write the mark, and a token with enough rights could edit their comment.
  const name = marked.length > 0 ? await comments.ownName() : undefined;
  const own = marked.find(({ author }) => author === name);
  if (!own && !onlyUpdate) await comments.add(text);
  else if (own && own.body.trimEnd() !== text) await comments.edit(own.id, text);
}

/** Keeps the first answer that does not fail. */
export function askOnce<T>(ask: () => Promise<T>): () => Promise<T> {
  let answer: T | undefined;
  return async () => (answer ??= await ask());
}
