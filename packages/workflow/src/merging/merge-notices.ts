import { formatSteps, type Notice } from '@veranda/merge';
import type { HistoryEntry } from '@veranda/store';

const HEADING = 'Worth a look in this merge:';
/** A step's message has a limited length. */
const MOST_LISTED = 30;

/** A merge's record goes with its last conflict, so its notices stay with the draft in the message of that step. */
export function withNotices(message: string | undefined, notices: readonly Notice[] = []): string | undefined {
  if (notices.length === 0) return message;
  const all = [...new Set(notices.map(describe))];
  const listed =
    all.length > MOST_LISTED ? [...all.slice(0, MOST_LISTED), `And ${all.length - MOST_LISTED} more.`] : all;
  return [message, [HEADING, ...listed.map((line) => `- ${line}`)].join('\n')].filter(Boolean).join('\n\n');
}

/** What the merges in a draft's history had to say, oldest first. */
export function noticesIn(steps: readonly HistoryEntry[]): string[] {
  const lines = steps.toReversed().flatMap(({ message }) => message.split(`${HEADING}\n`)[1]?.split('\n') ?? []);
  return [...new Set(lines.filter((line) => line.startsWith('- ')).map((line) => line.slice(2)))];
}

function describe({ file, resource, path, message }: Notice): string {
  const place = [file, resource, formatSteps(path)].filter(Boolean).join(', ');
  return `${place}: ${message}`.replace(/\s+/g, ' ');
}
