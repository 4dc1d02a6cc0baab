import type { Entry } from './entries';

const NOTHING = 'nothing';

/** A `Baseline` by revisions. */
export interface BaselineEntries {
  /** Undefined if nothing was published then, or if it has been deleted since. */
  readonly began: Entry | undefined;
  readonly current: Entry | undefined;
  readonly hasMoved: boolean;
  readonly mark: string;
}

/** The highest number. Porch's own label for it is shared by packages whose names end alike. */
export function latestAmong(siblings: readonly Entry[]): Entry | undefined {
  return siblings
    .filter(({ revision }) => revision.revision > 0)
    .sort((a, b) => a.revision.revision - b.revision.revision)
    .at(-1);
}

/** Porch gives a deleted revision's number again, so the number alone names nothing. */
export function markOf(published: Entry | undefined): string {
  return published ? `v${published.revision.revision} ${published.revision.workspace}` : NOTHING;
}

/** A draft that another tool made began from the revision that its task copied or upgraded. */
export function baselineAmong(siblings: readonly Entry[], draft: Entry): BaselineEntries {
  const [task] = draft.object.spec.tasks ?? [];
  const source = (task?.edit?.sourceRef ?? task?.upgrade?.localPackageRevisionRef)?.name;
  const began = siblings.find((entry) =>
    draft.began === undefined ? entry.object.metadata.name === source : markOf(entry) === draft.began,
  );
  const current = latestAmong(siblings);
  const mark = markOf(current);
  const hasMoved = draft.began === undefined ? began !== current : draft.began !== mark;
  return { began, current, hasMoved, mark };
}
