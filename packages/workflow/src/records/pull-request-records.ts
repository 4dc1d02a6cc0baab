import { type Files, type PackageFile, remembered, VerandaError, withTexts } from '@veranda/krm';
import {
  type Actor,
  type ControlRepository,
  digestOf,
  type MergedChange,
  REQUEST_BRANCHES,
  remoteKey,
} from '@veranda/store';
import { z } from 'zod';
import { batched } from '../basics/shared-run';
import { readRecord, recordedActor, recordText } from './record-file';
import type { RepositorySettings } from './repository-objects';

const link = z.object({ number: z.int().nullable(), url: z.string().nullable() });

const member = z.object({
  id: z.string(),
  package: z.string(),
  workspace: z.string(),
  isDeletion: z.boolean(),
  /** For a removal: the variant that goes with the package. */
  variant: z.string().optional(),
  /** The version that was last put on the pull request's branch, and what the branch then had for it. */
  version: z.string(),
  content: z.string().optional(),
  /** Noted before a push, so that after a crash that push is not taken for someone else's. */
  sending: z.string().optional(),
  /** The risks that need acknowledging, as last shown on the host. */
  risks: z.array(z.string()).optional(),
  approval: z.object({ by: recordedActor, message: z.string().optional(), proof: z.string() }).optional(),
});

const request = link.extend({
  /** Unique, so that a pull request from it can only be this one. */
  head: z.string().startsWith(REQUEST_BRANCHES),
  state: z.enum(['open', 'closed']),
  by: recordedActor,
  /** What was said of several revisions. One alone has the words of its proposal. */
  message: z.string().optional(),
  members: z.array(member),
  /** The packages of members that have moved to another pull request, until the branch is rid of them. */
  left: z.array(z.string()).optional(),
  /** The commit of `head` as last seen, and where that met the branch. */
  commit: z.string().optional(),
  base: z.string().optional(),
  /** What the host was last told, the last two as digests. */
  title: z.string().optional(),
  described: z.string().optional(),
  status: z.string().optional(),
});

const merged = z.object({
  workspace: z.string(),
  commit: z.string(),
  before: z.string(),
  link: link.optional(),
  steps: z.array(
    z.object({
      action: z.enum(['created', 'saved', 'proposed', 'rejected', 'reopened', 'approved']),
      actor: recordedActor,
      at: z.string(),
      message: z.string(),
    }),
  ),
});

const schema = z.object({ format: z.literal(1), requests: z.array(request), merged: z.array(merged) });

/** A revision in a pull request. */
export type RequestMember = z.infer<typeof member>;
/** A pull request of Veranda's, from before it is opened until its revisions are published or gone. */
export type RequestRecord = z.infer<typeof request>;
type Stored = z.infer<typeof schema>;

const NONE: Stored = { format: 1, requests: [], merged: [] };
/** As many as the plain package has past revisions. */
const MOST_MERGED = 200;

export const BOOKKEEPER: Actor = { name: 'Veranda', email: 'pull-requests@veranda.invalid' };

/** A file for each repository on the records branch. */
export class PullRequestRecords {
  /** A bulk action writes for a thousand repositories at once. */
  private readonly writeTogether = batched((edits: [RepositorySettings, (stored: Stored) => Stored][]) =>
    this.branch.update(BOOKKEEPER, 'Note pull requests', (files) => {
      const edited = new Map<string, Stored>();
      for (const [settings, edit] of edits)
        edited.set(pathOf(settings), edit(edited.get(pathOf(settings)) ?? storedIn(files, settings)));
      const isEmpty = (stored: Stored): boolean => stored.requests.length + stored.merged.length === 0;
      return withTexts(
        files,
        [...edited].map(([path, stored]) => [path, isEmpty(stored) ? null : recordText(stored)]),
      );
    }),
  );

  constructor(readonly branch: ControlRepository) {}

  /** As last seen. */
  async of(settings: RepositorySettings): Promise<Stored> {
    return storedIn(await this.branch.read(), settings);
  }

  /** A revert with git brings back an approval that was taken back, with its proof. */
  async dropRestoredApprovals(settings: RepositorySettings): Promise<void> {
    const { requests } = await this.of(settings);
    const hasApproval = requests.some(({ members }) => members.some(({ approval }) => approval));
    if (!hasApproval || (await this.branch.isOwnWrite(pathOf(settings)))) return;
    await this.branch.update(BOOKKEEPER, 'Drop the approvals of a record that was changed with git', (files) =>
      withoutApprovalsIn(files, settings, idsIn(requests)),
    );
  }

  /** A revision that another replica has just given a pull request stays in that. */
  add(settings: RepositorySettings, added: readonly RequestRecord[]): Promise<void> {
    return this.write([
      settings,
      (stored) => {
        const taken = idsIn(stored.requests);
        const fresh = added.map((record) => ({
          ...record,
          members: record.members.filter(({ id }) => !taken.has(id)),
        }));
        return { ...stored, requests: [...stored.requests, ...fresh.filter(({ members }) => members.length > 0)] };
      },
    ]);
  }

  /** Moves some revisions out of the pull request from `head`, into a new one. */
  split(settings: RepositorySettings, head: string, added: RequestRecord): Promise<void> {
    return this.write([
      settings,
      (stored) => {
        const old = stored.requests.find((it) => it.head === head);
        const present = idsIn(old ? [old] : []);
        if (!old || !added.members.every(({ id }) => present.has(id))) return stored;
        const moved = idsIn([added]);
        const left = [...(old.left ?? []), ...added.members.map((it) => it.package)];
        const rest = { ...old, left, members: old.members.filter(({ id }) => !moved.has(id)) };
        return { ...stored, requests: [...stored.requests.map((it) => (it === old ? rest : it)), added] };
      },
    ]);
  }

  /** `edit` gets the record as it is stored by then, and removes it by giving undefined. */
  async change(
    settings: RepositorySettings,
    head: string,
    edit: (record: RequestRecord) => RequestRecord | undefined,
  ): Promise<RequestRecord | undefined> {
    await this.write([
      settings,
      (stored) => ({
        ...stored,
        requests: stored.requests.flatMap((it) => (it.head === head ? (edit(it) ?? []) : it)),
      }),
    ]);
    return (await this.of(settings)).requests.find((it) => it.head === head);
  }

  private async write(edit: [RepositorySettings, (stored: Stored) => Stored]): Promise<void> {
    // A damaged file fails here, and not in the write that others share.
    await this.of(edit[0]);
    await this.writeTogether(edit);
  }

  addMerged(settings: RepositorySettings, change: MergedChange): Promise<void> {
    return this.write([
      settings,
      (stored) => ({
        ...stored,
        merged: [merged.parse(change), ...stored.merged.filter(({ commit }) => commit !== change.commit)].slice(
          0,
          MOST_MERGED,
        ),
      }),
    ]);
  }
}

/** A name may later be registered for another remote, whose pull requests have the same numbers. */
const pathOf = remembered(
  ({ name, url, branch, directory }: RepositorySettings): string =>
    `pull-requests/${name}-${digestOf([remoteKey(url), branch, directory]).slice(0, 8)}.json`,
);

const parse = remembered((file: PackageFile) => readRecord(schema, file) ?? false);

/** Taking a damaged file for an empty one would open every pull request again. */
function storedIn(files: Files, settings: RepositorySettings): Stored {
  const file = files.get(pathOf(settings));
  const stored = file ? parse(file) : NONE;
  if (stored) return stored;
  const message = `${pathOf(settings)} on the records branch of the control repository is damaged. Restore it in git.`;
  throw new VerandaError('conflict', 'bad-record', message);
}

export function withoutApprovalsIn(files: Files, settings: RepositorySettings, ids: ReadonlySet<string>): Files {
  const file = files.get(pathOf(settings));
  const stored = file && parse(file);
  if (!stored) return files;
  const requests = stored.requests.map((record) => ({
    ...record,
    members: record.members.map((it) => (ids.has(it.id) ? { ...it, approval: undefined } : it)),
  }));
  return withTexts(files, [[pathOf(settings), recordText({ ...stored, requests })]]);
}

export function idsIn(records: readonly RequestRecord[]): Set<string> {
  return new Set(records.flatMap(({ members }) => members.map(({ id }) => id)));
}

/** As they would be stored. */
export function isSameRecord(a: RequestRecord, b: RequestRecord): boolean {
  return recordText(request.parse(a)) === recordText(request.parse(b));
}
