import { type Files, type PackageFile, remembered, textOf, withTexts } from '@veranda/krm';
import { type Actor, type ControlRepository, type RevisionKey, titleOf } from '@veranda/store';
import { z } from 'zod';

const person = z.object({ name: z.string(), email: z.string() });

const step = z.object({
  version: z.string(),
  action: z.enum(['created', 'saved', 'proposed', 'rejected', 'reopened', 'approved']),
  actor: person,
  sourceAuthors: z.array(person).optional(),
  bases: z.array(z.string()).optional(),
  at: z.string(),
  message: z.string(),
  caughtUp: z.boolean(),
  renderFailure: z.string().optional(),
});

const difference = z.object({
  file: z.string(),
  resource: z.string().nullable(),
  path: z.array(z.union([z.string(), z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))])),
  change: z.enum(['added', 'removed', 'changed', 'moved', 'reordered']),
  before: z.json().optional(),
  after: z.json().optional(),
});

const record = z.object({
  /** Oldest first. */
  steps: z.array(step),
  /** The mark of what was published when it began or last caught up. Missing if another tool began it. */
  began: z.string().optional(),
  /** As the last step left it. */
  kptfile: z.string(),
  differences: z.array(difference).default([]),
  unreadSince: z.string().optional(),
});

/** By workspace. */
const page = z.record(z.string(), record);

/** A field that Porch stored with other data (`after`) than it was sent (`before`). */
export type Difference = z.infer<typeof difference>;
export type JournalRecord = z.infer<typeof record>;
type Page = z.infer<typeof page>;

const readPage = remembered((file: PackageFile): Page => page.parse(JSON.parse(textOf(file) ?? '')));

/** What Porch does not keep about a revision: who took which step and why, and what it began from. A file a package. */
export class Journal {
  constructor(private readonly branch: ControlRepository) {}

  async read(): Promise<(key: RevisionKey) => JournalRecord | undefined> {
    const files = await this.branch.read();
    return (key) => {
      const records = pageOf(files, key);
      return Object.hasOwn(records, key.workspace) ? records[key.workspace] : undefined;
    };
  }

  refresh(): Promise<void> {
    return this.branch.refresh();
  }

  watch(listener: () => void): () => void {
    return this.branch.watch(listener);
  }

  /** Undefined forgets the revision. */
  async write(key: RevisionKey, actor: Actor, value: JournalRecord | undefined): Promise<void> {
    await this.branch.update(actor, `${value ? 'Record' : 'Forget'} ${titleOf(key)}`, (files) => {
      const text = JSON.stringify({ ...pageOf(files, key), [key.workspace]: value }, withBigIntegers, 2);
      return withTexts(files, [[pathOf(key), text === '{}' ? null : `${text}\n`]]);
    });
  }
}

function withBigIntegers(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? String(value) : value;
}

function pathOf(key: RevisionKey): string {
  return `${encodeURIComponent(key.package)}.json`;
}

/** With a damaged file, the package's revisions look like those of any other Porch client. */
function pageOf(files: Files, key: RevisionKey): Page {
  const file = files.get(pathOf(key));
  if (!file) return {};
  try {
    return readPage(file);
  } catch {
    return {};
  }
}
