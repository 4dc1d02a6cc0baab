// How the console and the command line turn what someone picked into the `packages` of a bulk edit.
import type { EditGroup, EditSelection } from './edits';

/** A package, or one of its targets. */
export interface Subject {
  readonly repository: string;
  readonly package: string;
  readonly target?: string | undefined;
  /** Where a target is deployed. */
  readonly site?: { readonly cluster: string; readonly environment: string } | undefined;
  /** Set where the targets of one package get several drafts. */
  readonly part?: string | undefined;
}

/** A repository's name holds no slash. */
function packageKey(subject: Subject): string {
  return `${subject.repository}/${subject.package}`;
}

function draftKey(subject: Subject): string {
  return `${packageKey(subject)} ${subject.part ?? ''}`;
}

function grouped<Item extends Subject>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map(items.map((item): [string, Item[]] => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}

export function subjectName(subject: Subject): string {
  return subject.target ? `${subject.repository}/${subject.target}` : packageKey(subject);
}

/** The same subjects, with a draft for each site where a package has several. Undefined if none has. */
export function bySite(subjects: readonly Subject[]): Subject[] | undefined {
  // One cluster may hold several environments.
  const environments = new Map(
    [...grouped(subjects, ({ site }) => site?.cluster ?? '')].map(([cluster, same]) => [
      cluster,
      new Set(same.map(({ site }) => site?.environment).filter(Boolean)).size,
    ]),
  );
  const partOf = ({ site: { cluster, environment } = { cluster: '', environment: '' } }: Subject): string =>
    (cluster === '' || (environments.get(cluster) ?? 0) > 1 ? `${environment} ${cluster}` : cluster)
      .toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .slice(0, 40)
      .replace(/^-|-$/g, '');
  const split = [...grouped(subjects, packageKey).values()].flatMap((same) =>
    same.every(({ target }) => target) && new Set(same.map(partOf)).size > 1
      ? same.map((it) => ({ ...it, part: partOf(it) || undefined }))
      : same,
  );
  return split.some(({ part }) => part) ? split : undefined;
}

/** A package that is selected as a whole takes in its targets. */
export function selectionsOf(subjects: readonly Subject[]): EditSelection[] {
  return [...grouped(subjects, draftKey).values()].map((same) => {
    const { repository, package: name, part } = same[0] as Subject;
    const targets = same.flatMap(({ target }) => target ?? []);
    return { repository, package: name, ...(part && { part }), ...(targets.length === same.length && { targets }) };
  });
}

/** The packages that a preview gives a draft, without the targets in which it fails. A promotion also notes those that need none. */
export function selectionsToDraft(
  asked: readonly EditSelection[],
  groups: readonly EditGroup[],
  withUnchanged = false,
): EditSelection[] {
  const outcomes = grouped(
    groups.flatMap(({ status, members }) => members.map((member) => ({ ...member, status }))),
    draftKey,
  );
  return asked.flatMap((selection) => {
    const own = outcomes.get(draftKey(selection)) ?? [];
    const changed = own.find(
      ({ status }) => status === 'changed' || status === 'conflicts' || (withUnchanged && status === 'unchanged'),
    );
    if (!changed) return [];
    const sound = own.flatMap(({ status, target }) => (status !== 'failed' && status !== 'skipped' && target) || []);
    return {
      ...selection,
      state: changed.state,
      ...(own.some(({ status }) => status === 'failed') && { targets: sound }),
    };
  });
}
