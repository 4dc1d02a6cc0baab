import type { FileChange } from '@veranda/api';
import { structuredPatch } from 'diff';

/** Beyond this many changed lines, finding the shortest diff takes too long, and both texts are shown whole. */
const MOST_EDITS = 5000;

/** A unified diff of each file, with secret values masked. */
export function fileDiffLines(files: readonly FileChange[]): string[] {
  return files.flatMap(({ path, before, after }) => {
    const head = [`--- ${before ? path : '/dev/null'}`, `+++ ${after ? path : '/dev/null'}`];
    if (before && after && before.mode !== after.mode) head.push(`! It was ${before.mode}, and is now ${after.mode}.`);
    if (before?.text === null || after?.text === null)
      return [...head, `! Not text: ${before?.size ?? 0} bytes before, and ${after?.size ?? 0} now.`];
    const [was = '', now = ''] = [before, after].map((file) => file?.masked ?? file?.text ?? undefined);
    if (before && after && was.includes('\r\n') !== now.includes('\r\n')) head.push('! Its line ends change.');
    const patch = structuredPatch(path, path, was, now, undefined, undefined, {
      context: 3,
      maxEditLength: MOST_EDITS,
    });
    if (!patch) return [...head, ...signed('-', was), ...signed('+', now)];
    if (patch.hunks.length === 0 && before?.text !== after?.text && before && after)
      return [...head, '! A secret value changes.'];
    return [
      ...head,
      ...patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
        `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
        ...lines,
      ]),
    ];
  });
}

function signed(sign: string, text: string): string[] {
  return text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => sign + line);
}
