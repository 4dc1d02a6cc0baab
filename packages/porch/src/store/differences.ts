import { type Condition, type Files, KPTFILE, type Kptfile, listAt, mapAt, stringAt } from '@veranda/krm';
import { type Change, diffPackages, subjectKey } from '@veranda/merge';
import { overlap, Secrets, withKptfile, withoutMarks } from '@veranda/workflow';
import type { Difference } from './journal';

/** The condition in which Porch records its last render. */
const RENDERED = 'Rendered';

export function failedRenderIn({ status }: Kptfile): Condition | undefined {
  return status?.conditions?.find(({ type, status }) => type === RENDERED && status === 'False');
}

/**
 * What Porch has changed as data. A difference outlives later saves, which send Porch's value back as if it were the
 * user's, until someone edits that field.
 */
export function trackDifferences(
  earlier: readonly Difference[],
  { opened, sent, stored }: Record<'opened' | 'sent' | 'stored', Files>,
): Difference[] {
  const edits = earlier.length > 0 ? differencesBetween(opened, sent) : [];
  const standing = earlier.filter((difference) => !edits.some((edit) => overlap(edit, difference)));
  return joinDifferences(standing, differencesBetween(sent, stored));
}

/** Where both name a field, the first tells what Veranda had and the second what Porch has. */
export function joinDifferences(first: readonly Difference[], second: readonly Difference[]): Difference[] {
  const joined = new Map(first.map((difference) => [subjectKey(difference), difference]));
  for (const difference of second) {
    const known = joined.get(subjectKey(difference));
    joined.set(subjectKey(difference), known ? { ...known, after: difference.after } : difference);
  }
  return [...joined.values()];
}

/** Without the values in files that hold secrets, since differences are kept in the control repository. */
export function differencesBetween(ours: Files, theirs: Files): Difference[] {
  const secrets = Secrets.in(ours, theirs);
  const [before, after] = [ours, theirs].map((files) => withoutRenderRecord(withoutMarks(files))) as [Files, Files];
  return diffPackages(before, after, { comments: true })
    .filter(isDataOrLoss)
    .map(
      ({ file, resource, path, change, before, after }) =>
        ({
          file,
          resource,
          path,
          change,
          ...(!secrets.areInFile(file, ours, theirs) && { before, after }),
        }) as Difference,
    );
}

/** Porch moves comments about, which loses nothing. It drops those of the Kptfile, and a document that has nothing else. */
function isDataOrLoss({ aspect, change, file, resource, before }: Change): boolean {
  if (aspect !== 'comment') return true;
  return change === 'removed' && (resource === null || (file === KPTFILE && !String(before).includes('kpt-merge:')));
}

export function withoutRenderRecord(files: Files): Files {
  if (!files.has(KPTFILE)) return files;
  return withKptfile(files, (kptfile) => {
    const status = mapAt(kptfile, 'status');
    if (!status) return;
    const conditions = listAt(status, 'conditions').filter((it) => stringAt(it, 'type') !== RENDERED);
    if (conditions.length > 0) status.conditions = conditions;
    else delete status.conditions;
    delete status.renderStatus;
    if (Object.keys(status).length === 0) delete kptfile.status;
  });
}
