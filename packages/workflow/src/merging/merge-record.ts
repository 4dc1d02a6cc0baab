import { Buffer } from 'node:buffer';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { type Files, type PackageFile, textOf, VerandaError } from '@veranda/krm';
import { mapSides, type Notice, type Sides, type Subject } from '@veranda/merge';
import { MERGE_RECORD, PACKAGE_LIMITS } from '@veranda/store';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { recordedActor } from '../records/record-file';
import type { Overwrite } from './overwrite';

function sides<Side extends z.ZodType>(side: Side): z.ZodObject<{ base: Side; upstream: Side; local: Side }> {
  return z.object({ base: side, upstream: side, local: side });
}

const subject = z.object({
  file: z.string(),
  resource: z.string().nullable(),
  path: z.array(z.union([z.string(), z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))])),
});

/** Where to find out who changed one side. */
const trail = z.union([
  z.object({ revision: z.string(), version: z.string() }),
  z.object({ lock: z.object({ repo: z.string(), directory: z.string(), ref: z.string(), commit: z.string() }) }),
  z.object({ by: recordedActor, at: z.string() }),
]);

export const resolution = z.union([
  z.object({
    take: z.enum(['local', 'upstream', 'both']),
    remedy: z.enum(['setter', 'unmark', 'exclude', 'list', 'revert', 'drop']).optional(),
  }),
  z.object({ yaml: z.string() }),
  z.object({ text: z.string() }),
]);

const storedFiles = z.array(z.tuple([z.string(), z.enum(['regular', 'executable', 'symlink', 'submodule']), z.int()]));

const storedOverwrite = z.object({
  subject,
  side: z.enum(['local', 'upstream']),
  function: z.string(),
  setters: z.array(z.string()),
  sources: sides(storedFiles),
  addresses: sides(subject.extend({ own: z.string().nullable(), mark: z.string().nullable() })),
  overlay: z.string().optional(),
  alike: z.array(z.string()).optional(),
  target: z.object({ path: z.string(), inputs: z.array(z.string()) }).optional(),
  isPatched: z.boolean().optional(),
  resolution: resolution.nullable(),
  edit: z.object({ before: storedFiles, after: storedFiles }).nullable(),
});

const storedMerge = z.object({
  kind: z.enum(['upgrade', 'concurrent-edit', 'stale-draft', 'roll-back', 'pushed-edit', 'bulk-edit', 'promotion']),
  labels: sides(z.string()),
  trails: z.object({ upstream: trail, local: trail }),
  /** A merge is finished by the rules that it began with. One that was stored without this field is coarse. */
  coarse: z.boolean().default(true),
  resolutions: z.record(z.string(), resolution),
  /** Conflicts that the pipeline resolves whichever side is taken. */
  moot: z.array(z.string()),
  settled: z.array(subject),
  notices: z.array(subject.extend({ message: z.string() })),
  sources: sides(storedFiles),
  overwrites: z.array(storedOverwrite).default([]),
  /** In a concurrent edit: who gave upstream's side of each conflict its value, by the conflict's id. */
  authors: z.record(z.string(), z.string()).default({}),
});

const storedRecord = z.object({
  format: z.literal(1),
  merges: z.array(storedMerge),
  /** Each distinct content once; `sources` refer to them by position. */
  contents: z.array(z.union([z.string(), z.object({ base64: z.string() }), z.object({ deflated: z.string() })])),
});

type Stored = z.infer<typeof storedMerge>;
type Findings = 'settled' | 'notices' | 'sources' | 'overwrites';

export type Trail = z.infer<typeof trail>;

/** A merge's three sources and the choices so far: all that is needed to work out its conflicts again. */
export interface OpenMerge extends Readonly<Omit<Stored, Findings>> {
  readonly sources: Sides<Files>;
  readonly settled: readonly Subject[];
  readonly notices: readonly Notice[];
  readonly overwrites: readonly Overwrite[];
}

/** Whether it takes a change from one site or environment to another. */
export function spansSites(kind: OpenMerge['kind']): boolean {
  return kind === 'promotion' || kind === 'bulk-edit';
}

export type MergeOutline = Pick<OpenMerge, 'kind' | 'sources' | 'labels' | 'trails'> &
  Partial<Pick<OpenMerge, 'settled' | 'notices'>>;

export function newMerge(outline: MergeOutline): OpenMerge {
  return {
    coarse: false,
    resolutions: {},
    moot: [],
    settled: [],
    notices: [],
    overwrites: [],
    authors: {},
    ...outline,
  };
}

type StoredContent = z.infer<typeof storedRecord>['contents'][number];

/** Three versions of such a text could pass the limit of one file, and would take long to read as JSON. */
const DEFLATED_FROM = 2 ** 20;

async function packed(content: StoredContent): Promise<StoredContent> {
  if (typeof content !== 'string' || content.length < DEFLATED_FROM) return content;
  return { deflated: (await promisify(deflateRaw)(content)).toString('base64') };
}

/** One after the other, so that it stops at the size of three whole packages. */
async function unpacked(stored: readonly StoredContent[]): Promise<PackageFile['content'][]> {
  const contents: PackageFile['content'][] = [];
  let left = 3 * PACKAGE_LIMITS.totalBytes;
  for (const content of stored) {
    if (typeof content === 'string') contents.push(content);
    else if ('base64' in content) contents.push(Buffer.from(content.base64, 'base64'));
    else {
      const maxOutputLength = Math.min(left, PACKAGE_LIMITS.fileBytes);
      const bytes = await promisify(inflateRaw)(Buffer.from(content.deflated, 'base64'), { maxOutputLength });
      left -= bytes.length;
      contents.push(bytes.toString());
    }
  }
  return contents;
}

export async function encodeMerges(merges: readonly OpenMerge[]): Promise<PackageFile> {
  const positions = new Map<string, number>();
  const contents: StoredContent[] = [];
  const positionOf = ({ content }: PackageFile): number => {
    const stored = typeof content === 'string' ? content : { base64: Buffer.from(content).toString('base64') };
    // Text never holds NUL.
    const key = typeof stored === 'string' ? stored : `\0${stored.base64}`;
    if (!positions.has(key)) positions.set(key, contents.push(stored) - 1);
    return positions.get(key) ?? 0;
  };
  const store = (files: Files): z.infer<typeof storedFiles> =>
    [...files].map(([path, file]) => [path, file.mode, positionOf(file)]);
  const stored = merges.map((merge) => ({
    ...merge,
    sources: mapSides(merge.sources, store),
    overwrites: merge.overwrites.map(({ sources, edit, ...overwrite }) => ({
      ...overwrite,
      sources: mapSides(sources, store),
      edit: edit && { before: store(edit.before), after: store(edit.after) },
    })),
  }));
  const exact = (_key: string, value: unknown): unknown => (typeof value === 'bigint' ? String(value) : value);
  const record = { format: 1, merges: stored, contents: await Promise.all(contents.map(packed)) };
  return { content: `${JSON.stringify(record, exact, 1)}\n`, mode: 'regular' };
}

interface Decoded {
  readonly merges: readonly OpenMerge[];
  /** In characters. */
  readonly size: number;
}

const decoded = new LRUCache<string, Decoded>({
  maxSize: 64_000_000,
  sizeCalculation: ({ size }, text) => 1 + size + text.length,
  ignoreFetchAbort: true,
  fetchMethod: decode,
});

export async function decodeMerges(file: PackageFile | undefined): Promise<readonly OpenMerge[]> {
  return file ? (await decoded.forceFetch(textOf(file) ?? '')).merges : [];
}

async function decode(text: string): Promise<Decoded> {
  try {
    const record = storedRecord.parse(JSON.parse(text));
    const contents = await unpacked(record.contents);
    const fileAt = ([path, mode, position]: Stored['sources']['base'][number]): [string, PackageFile] => {
      const content = contents[position];
      if (content === undefined) throw new RangeError(`No content for ${path}`);
      return [path, { content, mode }];
    };
    const load = (files: z.infer<typeof storedFiles>): Files => new Map(files.map(fileAt));
    const merges = record.merges.map((merge) => ({
      ...merge,
      sources: mapSides(merge.sources, load),
      overwrites: merge.overwrites.map(({ sources, edit, ...overwrite }) => ({
        ...overwrite,
        sources: mapSides(sources, load),
        edit: edit && { before: load(edit.before), after: load(edit.after) },
      })),
    }));
    return { merges, size: contents.reduce((sum, { length }) => sum + length, 0) };
  } catch {
    const message = `${MERGE_RECORD}, which holds this draft's conflicts, is damaged or was written by a newer Veranda. Restore it in git, or discard the draft.`;
    throw new VerandaError('conflict', 'bad-merge-record', message);
  }
}
