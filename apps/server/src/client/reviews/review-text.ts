import type { Check, Risk } from '@veranda/api';
import { countOf, impactAsText, someOf } from '@veranda/workflow';
import { print, printDiff, printHeading } from '../basics/terminal';
import { fileDiffLines } from './file-diffs';
import type { Review } from './review';

export function printReview({ revision, diff, impact, checks, alike }: Review): void {
  const { id, lifecycle, updatedBy, pullRequest } = revision;
  printHeading(
    `${id}  ${lifecycle}, last changed by ${updatedBy.name}${diff.against ? `, against ${diff.against}` : ''}`,
  );
  if (alike.length > 0) print(`The same change is in ${countOf(alike.length, 'other')}: ${alike.join(', ')}`);
  if (pullRequest?.url) print(`Pull request: ${pullRequest.url}`);
  if (pullRequest?.otherFiles.length) print(`Its branch also changes ${pullRequest.otherFiles.join(', ')}.`);

  printHeading('\nFiles');
  printDiff(diff.files.length > 0 ? fileDiffLines(diff.files) : ['No file changes']);

  printHeading('\nImpact');
  const groups = impact.groups.map((group) => ({ ...group, targets: group.targets.map((name) => ({ name })) }));
  printDiff(impactAsText(groups).trimEnd().split('\n'));

  printHeading('\nChecks');
  for (const check of checks.items) print(checkText(check, checks.risks));
  print('');
}

/** Without the findings that are among `risks`, which have a list of their own. */
export function checkText({ passed, summary, details, findings }: Check, risks: readonly Risk[] = []): string {
  const located = findings
    .filter(({ message }) => !risks.some((risk) => message.includes(risk.message)))
    .map(({ file, line, severity, message }) => `${file}:${line}: ${severity}: ${message}`);
  const others = details.filter((detail) => !findings.some(({ message }) => detail.includes(message)));
  return [`${passed ? '✓' : '✗'} ${summary}`, ...located, ...others].join('\n    ');
}

export function printRisks(risks: readonly (Risk & { readonly revisions?: number })[]): void {
  if (risks.length === 0) return;
  printHeading('Risks');
  for (const { id, file, line, message, effect, targets, revisions = 1 } of risks) {
    const where = revisions > 1 ? countOf(revisions, 'revision') : someOf(targets, 3);
    printDiff([`! ${file}:${line}: ${message}`, `    ${effect} In ${where}. Its id is ${id}.`]);
  }
  print('');
}
