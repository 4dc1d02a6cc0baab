import { randomUUID } from 'node:crypto';
import { type Files, VerandaError, withTexts } from '@veranda/krm';
import type { Actor, Clock, ControlRepository, HistoryEntry } from '@veranda/store';
import { z } from 'zod';
import { beginningOf, belongsTo } from './beginning';
import { readRecord, recordedActor, recordText } from './record-file';

const storedComment = z.object({
  id: z.string(),
  text: z.string(),
  /** The field that it is about, in terms that survive edits around it; null for the whole revision. */
  on: z.object({ file: z.string(), resource: z.string().nullable(), field: z.string() }).nullable(),
  /** The version of the revision that its author was reading. */
  version: z.string(),
  by: recordedActor,
  at: z.string(),
  /** The stamp of the revision's first step, which tells it from others of its name. */
  began: z.string().optional(),
});

export type Comment = z.infer<typeof storedComment>;

interface Discussed {
  readonly id: string;
  history(): Promise<readonly HistoryEntry[]>;
}

const pathOf = (revisionId: string): string => `comments/${revisionId}.json`;

/** A file for each revision on the records branch. A revision keeps its id when it is published, and so its comments. */
export class Comments {
  constructor(
    private readonly records: ControlRepository,
    private readonly clock: Clock,
  ) {}

  /** The revision's own, and not those of an earlier draft of its name. */
  async on(revision: Discussed): Promise<Omit<Comment, 'began'>[]> {
    const comments = await this.of(revision.id);
    const steps = comments.length > 0 ? await revision.history() : [];
    return comments
      .filter((comment) => belongsTo(steps, comment) || steps.some(({ version }) => version === comment.version))
      .map(withoutStamp);
  }

  async post(revision: Discussed, terms: Omit<Comment, 'id' | 'at' | 'began'>): Promise<Omit<Comment, 'began'>> {
    const began = beginningOf(await revision.history());
    return withoutStamp(await this.add(revision.id, { ...terms, began }));
  }

  /** All that are stored under the name. */
  async of(revisionId: string): Promise<Comment[]> {
    return commentsIn(await this.records.read(), revisionId);
  }

  async add(revisionId: string, terms: Omit<Comment, 'id' | 'at'>): Promise<Comment> {
    const comment = { id: randomUUID(), ...terms, at: new Date(this.clock.now()).toISOString() };
    await this.rewrite(revisionId, terms.by, `Comment on ${revisionId}`, (comments) => [...comments, comment]);
    return comment;
  }

  remove(revisionId: string, id: string, actor: Actor): Promise<void> {
    return this.rewrite(revisionId, actor, `Remove a comment on ${revisionId}`, (comments) => {
      const comment = comments.find((candidate) => candidate.id === id);
      if (!comment) throw new VerandaError('not-found', 'no-such-comment', 'There is no such comment.');
      if (comment.by.email !== actor.email)
        throw new VerandaError('forbidden', 'not-author', `Only ${comment.by.name} can remove this comment.`);
      return comments.filter((other) => other !== comment);
    });
  }

  /** A later draft may take the name of a discarded one, and must not inherit its discussion. */
  async forgetRevision(revisionId: string, actor: Actor): Promise<void> {
    if (!(await this.records.read()).has(pathOf(revisionId))) return;
    await this.records.update(actor, `Forget the comments on ${revisionId}`, (files) =>
      withTexts(files, [[pathOf(revisionId), null]]),
    );
  }

  private async rewrite(
    revisionId: string,
    actor: Actor,
    message: string,
    change: (comments: Comment[]) => Comment[],
  ): Promise<void> {
    await this.records.update(actor, message, (files) => {
      const comments = change(commentsIn(files, revisionId));
      return withTexts(files, [[pathOf(revisionId), comments.length > 0 ? recordText(comments) : null]]);
    });
  }
}

function withoutStamp({ began: _began, ...comment }: Comment): Omit<Comment, 'began'> {
  return comment;
}

function commentsIn(files: Files, revisionId: string): Comment[] {
  const file = files.get(pathOf(revisionId));
  const comments = file ? readRecord(z.array(storedComment), file) : [];
  if (comments) return comments;
  const message = `${pathOf(revisionId)} on the records branch of the control repository is damaged. Restore it in git.`;
  throw new VerandaError('conflict', 'bad-record', message);
}
