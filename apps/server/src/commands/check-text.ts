import { isError } from '@veranda/krm';
import type { Risk } from '@veranda/policy';
import { type ChangeReport, countOf, fenced, printable } from '@veranda/workflow';

/** GitHub takes 65,536 characters in a comment. */
export const MOST_CHARACTERS = 60_000;
/** For the headline, the fences and the last line. */
const ROOM_AROUND = 200;
const MOST_NAMED = 3;

export function reportAsText(report: ChangeReport): string {
  return printable([...linesOf(report), `${headlineOf(report)}\n`].join('\n'));
}

export function reportAsMarkdown(report: ChangeReport, most = MOST_CHARACTERS): string {
  const text = linesOf(report).join('\n');
  const cutTo = (length: number): string => {
    const shown = text.length > length ? `${text.slice(0, length)}\n… and more. Run veranda check to see all.` : text;
    return `### ${headlineOf(report)}\n${shown && `\n${fenced(shown, 'text')}`}`;
  };
  const usual = cutTo(most - ROOM_AROUND);
  // Each of the two fences is longer than the longest run of backticks in the text.
  return usual.length <= most ? usual : cutTo((most - ROOM_AROUND) / 3);
}

export function describeRisk({ message, effect, targets }: Risk): string {
  const more = targets.length > MOST_NAMED ? ` and ${countOf(targets.length - MOST_NAMED, 'other target')}` : '';
  return `In ${targets.slice(0, MOST_NAMED).join(', ')}${more}: ${message} ${effect}`.trim();
}

function linesOf({ findings, risks }: ChangeReport): string[] {
  // A CI runner takes a line of its own that starts with `::` for a command.
  const line = (place: { file: string; line: number }, kind: string, words: string): string =>
    `${place.file}:${place.line}: ${kind}: ${words}`.replace(/\s*\n\s*/g, ' ').replace(/^\s*::/, './$&');
  return [
    ...findings.map((it) => line(it, it.severity, it.message)),
    ...risks.map((it) => line(it, 'risk', describeRisk(it))),
  ];
}

function headlineOf({ targets, findings, risks }: ChangeReport): string {
  if (targets === 0) return 'No target changes';
  const errors = findings.filter(isError).length;
  const counts = [
    countOf(errors, 'error'),
    countOf(findings.length - errors, 'warning'),
    countOf(risks.length, 'risk'),
  ];
  return `${errors > 0 ? 'Failed' : 'Passed'}: ${counts.join(', ')} in ${countOf(targets, 'changed target')}`;
}
