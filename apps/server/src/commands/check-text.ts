import { isError } from '@veranda/krm';
import type { Risk } from '@veranda/policy';
import { type ChangeReport, countOf, fenced, printable } from '@veranda/workflow';

/** GitHub takes 65,536 characters in a comment. */
const MOST_CHARACTERS = 60_000;
const MOST_NAMED = 3;

export function reportAsText(report: ChangeReport): string {
  return printable([...linesOf(report), `${headlineOf(report)}\n`].join('\n'));
}

export function reportAsMarkdown(report: ChangeReport): string {
  const text = linesOf(report).join('\n');
  const shown =
    text.length > MOST_CHARACTERS
      ? `${text.slice(0, MOST_CHARACTERS)}\n… and more. Run veranda check to see all.`
      : text;
  return `### ${headlineOf(report)}\n${shown && `\n${fenced(shown, 'text')}`}`;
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
