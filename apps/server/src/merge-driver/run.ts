import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileFromBytes, textOf } from '@veranda/krm';
import {
  type FileMerge,
  type Finding,
  formatSteps,
  mapSides,
  mergeFile,
  type Sides,
  wholeFileConflict,
  withMarkers,
} from '@veranda/merge';
import { MERGE_WORTH_OPTIMISING, pauseOptimiser } from '../optimiser';
import { git, gitValue } from './git';
import { otherMerges } from './own-rules';

/** Git's placeholders, in the order of `driverCommand`. */
export interface DriverCall {
  readonly base: string;
  readonly ours: string;
  readonly theirs: string;
  readonly markerSize: string;
  readonly path: string;
  readonly labels: readonly string[];
}

interface Outcome {
  readonly content: string | Uint8Array;
  readonly isClean: boolean;
  readonly findings: readonly Finding[];
}

/** In bytes. A larger file merges by lines, since merging it as data takes over 300 times its size in memory. */
const MAX_SIZE = 2_000_000;
/** `git merge-file` counts conflicts up to 127, and gives this for a binary file. */
const CANNOT_MERGE = 255;

/** `veranda merge-driver run`. The word on stdout tells the command in git's settings that the result is written. */
export function runDriver(call: DriverCall): number {
  const { content, isClean, findings } = outcomeOf(call);
  // After a crash, git's own merge takes over, and needs our side whole.
  writeFileSync(`${call.ours}.new`, content);
  renameSync(`${call.ours}.new`, call.ours);
  process.stdout.write(isClean ? 'merged\n' : 'conflicts\n');
  process.stderr.write(report(call.path, findings));
  return isClean ? 0 : 1;
}

function outcomeOf({ base, ours, theirs, markerSize, path, labels: given }: DriverCall): Outcome {
  const size = Number(markerSize);
  if (!Number.isInteger(size) || size < 1) throw new Error(`The marker size must be a number, not ${markerSize}.`);
  // Git before 2.44 leaves these placeholders as they are.
  const hasLabels = given.length === 3 && given[0] !== '%S';
  const [older = '', local = '', upstream = ''] = hasLabels ? given : ['base', 'ours', 'theirs'];
  const labels = { base: older, local, upstream };
  const files = { base, local: ours, upstream: theirs };
  const bytes = mapSides(files, (file) => readFileSync(file));
  const other = otherMerges(process.cwd(), [path]).get(path);

  const options = [`--marker-size=${size}`, ...[local, older, upstream].flatMap((label) => ['-L', label])];
  // `git merge` uses this algorithm, which `git merge-file` learnt along with the labels.
  if (hasLabels) options.push('--diff-algorithm=histogram');
  if (other === 'union') options.push('--union');
  const { status, stdout } = git(['merge-file', '--stdout', ...options, '--', ours, base, theirs], {
    accepts: (code) => code < 128 || code === CANNOT_MERGE,
  });
  if (status === CANNOT_MERGE) {
    const findings = [wholeFileConflict(`Git cannot merge this file as text. It is left as ${local} has it.`)];
    return { content: bytes.local, isClean: false, findings };
  }
  const byLines = { content: stdout, isClean: status === 0, findings: [] };
  if (other === 'text' || other === 'union') return byLines;

  const largest = Math.max(...Object.values(bytes).map(({ length }) => length));
  if (largest < MERGE_WORTH_OPTIMISING) pauseOptimiser();
  const texts = largest > MAX_SIZE ? undefined : textsOf(bytes);
  if (other !== undefined && !texts) return { content: bytes.local, isClean: false, findings: [overruled(other)] };
  if (!texts) return byLines;
  const { hunks, findings }: FileMerge = other
    ? { hunks: [texts], findings: [overruled(other)] }
    : mergeFile(path, texts, { text: stdout.toString(), isClean: byLines.isClean }, labels);
  if (!hunks) return { ...byLines, findings };
  const isClean = hunks.every((hunk) => 'merged' in hunk);
  const showsBase = !isClean && gitValue('config', 'merge.conflictStyle').endsWith('diff3');
  return { content: withMarkers(hunks, { size, labels, showsBase }), isClean, findings };
}

/** Undefined unless all are UTF-8. */
function textsOf(bytes: Sides<Uint8Array>): Sides<string> | undefined {
  const { base, upstream, local } = mapSides(bytes, (content) => textOf(fileFromBytes(content)));
  return base === undefined || upstream === undefined || local === undefined ? undefined : { base, upstream, local };
}

function overruled(merge: string): Finding {
  return wholeFileConflict(
    `.gitattributes gives this file merge=${merge}, so nothing was merged. To let git use that, run ` +
      '`veranda merge-driver uninstall`, and install it again with --global or --shared.',
  );
}

function report(file: string, findings: readonly Finding[]): string {
  const lines = findings.flatMap(({ severity, resource, path, message }) => [
    `${severity.padEnd(8)}  ${[file, resource, formatSteps(path)].filter(Boolean).join('  ')}`,
    `  ${message}`,
  ]);
  // Names and values come from files, and must not steer the terminal.
  return lines.map((line) => `${line.replace(/\p{Cc}/gu, '\uFFFD')}\n`).join('');
}
