import { type Chart, VALUES_FILE } from '@veranda/helm';
import { type Files, formatPath, groupBy, lineAt, nearestEntry, parseYaml, textOf } from '@veranda/krm';
import type { Excerpts, Repair } from '@veranda/kustomize';
import { digestOf, loadFiles, pathsWithin } from '@veranda/store';
import { lineOf, placesOfValue, type Reach, type TargetIndex, unreadValues, type ValuePlace } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import type { Waiver } from '../../records/waivers';
import type { BuildDeps } from './manifests';

/** A value that sites set and that their chart's new version no longer reads. It is resolved as a patch is. */
export interface ValueConflict {
  readonly id: string;
  readonly summary: string;
  readonly place: Pick<ValuePlace, 'file' | 'line' | 'endLine'>;
  readonly targets: readonly string[];
  readonly waiverName: string;
  readonly waiver: Waiver | undefined;
  readonly excerpts: Excerpts;
  readonly repairs: readonly Repair[];
}

/** Each distinct one once, however many sites set the value. */
export async function valueConflictsOf(
  deps: BuildDeps,
  revision: Revision,
  after: TargetIndex,
  reached: readonly Reach[],
): Promise<ValueConflict[]> {
  const { folder } = revision;
  const found = reached.map(async (reach) => {
    const [was, now] = await Promise.all([reach.before?.build(), reach.after?.build()]);
    const unread = was && now ? await unreadValues(after.builder, was, now) : [];
    if (unread.length === 0) return [];
    const files = await loadFiles(
      after.layout.snapshot,
      pathsWithin(
        lineOf(reach.target).flatMap(({ inputs }) => inputs),
        folder,
      ),
      folder,
    );
    return unread.map((value) => ({ value, files, target: reach.target.name }));
  });
  const waivers = await deps.waivers.applyingTo(revision.id);
  const groups = groupBy((await Promise.all(found)).flat(), ({ value }) =>
    digestOf([value.after.name, value.after.version, ...value.path]),
  );
  return [...groups].map(([digest, members]): ValueConflict => {
    const [{ value }] = members as [(typeof members)[number]];
    const files: Files = new Map(members.flatMap((member) => [...member.files]));
    const places = placesOfValue(files, value.path);
    const { file = '', line = 1, endLine = 1 } = places[0] ?? { file: [...files.keys()][0] };
    const move = (to: readonly string[] | undefined): Repair['files'] =>
      Object.fromEntries(places.toReversed().map((it) => [it.file, it.movedTo(to)]));
    const [key, waiverName] = [formatPath(value.path), `value-${digest}`];
    const moves = value.successors.map(
      (to): Repair => ({ kind: 'retarget', label: `Move it to \`${formatPath(to)}\``, files: move(to) }),
    );
    return {
      id: waiverName,
      summary: `The chart ${value.after.name} ${value.after.version} no longer reads \`${key}\``,
      place: { file, line, endLine },
      targets: members.map(({ target }) => target),
      waiverName,
      waiver: waivers.find((one) => one.function === waiverName),
      excerpts: {
        patch: { title: file, text: textOf(files.get(file)) ?? '', line, endLine, missing: null },
        target: defaultsExcerpt(value.after, value.successors[0] ?? value.path, value.successors[0] ? null : key),
        was: defaultsExcerpt(value.before, value.path, null),
      },
      repairs: places.length === 0 ? [] : [...moves, { kind: 'drop', label: 'Drop the value', files: move(undefined) }],
    };
  });
}

function defaultsExcerpt(
  { name, version, files }: Chart,
  path: readonly string[],
  missing: string | null,
): Excerpts['patch'] {
  const text = textOf(files.get(VALUES_FILE)) ?? '';
  const part = parseYaml(text).parts.find(({ document }) => document.root);
  const entry = part && nearestEntry(part.document, path);
  const [line, endLine] =
    part && entry
      ? [lineAt(part, entry.start), lineAt(part, entry.role === 'root' ? entry.start : entry.contentEnd - 1)]
      : [1, 1];
  return { title: `The defaults of ${name} ${version}`, text, line, endLine, missing };
}
