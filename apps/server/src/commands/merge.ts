import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { type Files, messageOf, type PackageFile, sameFile, VerandaError } from '@veranda/krm';
import {
  describeConflict,
  formatSteps,
  type MergeResult,
  mergePackages,
  type Sides,
  type Subject,
} from '@veranda/merge';
import { readFolder, writeFolder } from '@veranda/store/folder';
import { withoutMarks } from '@veranda/workflow/without-marks';
import { MERGE_WORTH_OPTIMISING, pauseOptimiser, resumeOptimiser } from '../optimiser';

export interface MergeFlags {
  readonly output: string;
  readonly prefer?: 'local' | 'upstream';
  readonly json?: boolean;
}

const NAMES = { upstream: 'upstream', local: 'local' };
/** In characters. A small merge in which upstream changed this much still gains from code that is optimised early. */
const WORTH_OPTIMISING_QUICKLY = 100_000;

/** `veranda merge`. The exit code is 0 without conflicts, 1 with any, and 2 after an error. */
export async function runMerge(
  folders: Sides<string>,
  { output, prefer = 'local', json = false }: MergeFlags,
): Promise<number> {
  try {
    const local = readFolder(folders.local);
    if (sizeOf([...local]) < MERGE_WORTH_OPTIMISING) pauseOptimiser();
    const read = (folder: string): Files => withoutMarks(readFolder(folder));
    const sources = { base: read(folders.base), upstream: read(folders.upstream), local: withoutMarks(local) };
    const changed = [...sources.upstream].filter(([path, file]) => !sameFile(file, sources.base.get(path)));
    if (sizeOf(changed) >= WORTH_OPTIMISING_QUICKLY) resumeOptimiser({ inlines: false });
    const inPlace = isLocalItself(output, folders);
    const result = mergePackages(sources, { prefer });
    const files = sources.local === local ? result.files : await markedAgain(result.files);
    writeFolder(output, files, inPlace ? local : replaceable(output, files));
    process.stderr.write(report(result, output, prefer));
    if (json) process.stdout.write(`${toJson(result)}\n`);
    return result.conflicts.length > 0 ? 1 : 0;
  } catch (error) {
    process.stderr.write(`${messageOf(error)}\n`);
    return 2;
  }
}

function sizeOf(files: readonly [string, PackageFile][]): number {
  return files.reduce((sum, [, { content }]) => sum + content.length, 0);
}

/** For a package of a deployment repository. Loaded only then, since most merges are over sooner than that. */
async function markedAgain(files: Files): Promise<Files> {
  const { withMarks } = await import('@veranda/workflow/with-marks');
  return withMarks(files);
}

/** Any other place inside a source would change that source, and be read as part of it next time. */
function isLocalItself(output: string, folders: Sides<string>): boolean {
  const target = realPathOf(resolve(output));
  if (target === realpathSync(folders.local)) return true;
  const source = Object.values(folders).find((folder) => (target + sep).startsWith(realpathSync(folder) + sep));
  if (source === undefined) return false;
  const message = `${output} is part of the source ${source}. Write to the local folder itself, or to a new one.`;
  throw new VerandaError('invalid', 'bad-output', message);
}

function realPathOf(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));
}

/** What the output folder holds. A file that the result lacks or would change may be the user's only copy. */
function replaceable(output: string, files: Files): Files {
  const present: Files = existsSync(output) ? readFolder(output) : new Map();
  const others = [...present].filter(([path, file]) => !sameFile(file, files.get(path))).map(([path]) => path);
  if (others.length === 0) return present;
  const list = others.slice(0, 5).join(', ') + (others.length > 5 ? ` and ${others.length - 5} more` : '');
  throw new VerandaError(
    'conflict',
    'output-not-empty',
    `${output} holds files that are not this merge's result: ${list}. Nothing was written. Empty it, or name a new folder.`,
  );
}

function report({ conflicts, notices }: MergeResult, output: string, prefer: string): string {
  const heading = ({ file, resource, path }: Subject, line?: number): string =>
    [line ? `${file}:${line}` : file, resource, formatSteps(path)].filter(Boolean).join('  ');
  const count = conflicts.length === 1 ? '1 conflict' : `${conflicts.length || 'no'} conflicts`;
  const lines = [
    ...conflicts.flatMap((conflict) => [
      `conflict  ${heading(conflict, conflict.sides.local.place?.line)}`,
      `  ${describeConflict(conflict, NAMES)}`,
    ]),
    ...notices.flatMap((notice) => [`notice    ${heading(notice)}`, `  ${notice.message}`]),
    `Merged into ${output} with ${count}.${conflicts.length > 0 ? ` At each, it holds the ${prefer} side.` : ''}`,
  ];
  // Names and values come from files, and must not steer the terminal.
  return lines.map((line) => `${line.replace(/\p{Cc}/gu, '\uFFFD')}\n`).join('');
}

function toJson({ conflicts, notices }: MergeResult): string {
  const described = conflicts.map((conflict) => ({
    ...conflict,
    clashes: undefined,
    message: describeConflict(conflict, NAMES),
  }));
  return exactJson({ conflicts: described, notices });
}

/** `JSON.stringify` refuses big integers, and turns infinities into null. */
function exactJson(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  if (Array.isArray(value)) return `[${value.map(exactJson).join(',')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${exactJson(field)}`).join(',')}}`;
}
