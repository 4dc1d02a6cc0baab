import {
  type Files,
  joinPaths,
  type PackageFile,
  relativeTo,
  sameFile,
  sameFiles,
  VerandaError,
  withTexts,
} from '@veranda/krm';
import type { Target } from '@veranda/targets';
import { countOf } from '../basics/words';
import type { Revision } from '../catalog/revision';
import { plainFiles } from '../files/plain-files';
import { type DraftContent, openConflictsOf } from '../merging/conflicts';
import { type CopiedChange, mergeChange } from './copy-change';
import { editTargets, type TargetEdit } from './edit-targets';
import { cannotEdit } from './kinds/kind';
import { applyEdit, type Edit } from './kinds/kinds';
import type { Scope } from './package-targets';
import { type EditDeps, type Outcome, type Promoted, unchanged } from './plan';

/** An edit before it is held against the render and the builds. */
export interface Attempt {
  readonly base: Revision;
  readonly before: Files;
  readonly content: DraftContent;
  /** Whether it brings the content that goes with another upstream. */
  readonly mayUpgrade?: boolean;
  readonly parts: readonly (Omit<TargetEdit, 'outcome'> & {
    readonly outcome: Outcome;
    readonly paths?: readonly string[];
  })[];
}

export async function inFiles(deps: EditDeps, edit: Edit, base: Revision, before: Files): Promise<Attempt> {
  const { files, isMatched, notes } = await deps.compute(applyEdit, deps.render, edit, before);
  const outcome: Outcome = sameFiles(files, before)
    ? unchanged(isMatched, notes)
    : { status: 'changed', message: 'Changed', notes };
  return { base, before, content: { files, merges: [] }, parts: [{ outcome }] };
}

export async function inTargets(deps: EditDeps, edit: Edit, branch: Revision, scope: Scope): Promise<Attempt> {
  const edits = await editTargets(deps, edit, scope);
  const own = ({ texts = {} }: TargetEdit): [string, string][] =>
    Object.entries(texts).map(([path, text]) => [relativeTo(path, branch.folder), text]);
  const texts = edits.flatMap(own);
  const base = branch.including(texts.map(([path]) => path));
  const before = plainFiles(await base.files());
  const parts = edits.map((it) => ({ ...it, paths: own(it).map(([path]) => path) }));
  return {
    base,
    before,
    content: { files: withTexts(before, texts), merges: [] },
    parts: parts.length > 0 ? parts : [{ outcome: unchanged(false) }],
  };
}

/** The outcome of one merge, and the files that it went into. */
export interface Merged extends DraftContent {
  readonly local: Files;
  readonly notes?: readonly string[];
  readonly promoted?: Promoted | undefined;
}

/** In the package `.`, each folder has a merge of its own. */
export function inMerge(deps: EditDeps, change: CopiedChange, branch: Revision, scope?: Scope): Promise<Attempt> {
  if (branch.isPlain !== (change.overlay !== undefined))
    throw cannotEdit('A change goes from a kpt package to others, or from a folder of the package `.` to others.');
  if (branch.isPlain && !scope?.isNamed) throw cannotEdit('Name the targets that are to get the change.');
  const folders = new Map(scope?.chosen.map((target) => [target.path, target]));
  return inMerges(deps, branch, branch.isPlain ? [...folders.values()] : [undefined], (target) => {
    if (target && (target.inputs.length === 0 || !scope?.owns(joinPaths(target.path, 'file'))))
      throw cannotEdit('It has no folder of its own in this package.');
    return mergeChange(deps, change, branch, target);
  });
}

/** One merge for each target, or for the whole package. `withEarlier` lays what those before it made over its files. */
export async function inMerges(
  deps: EditDeps,
  branch: Revision,
  targets: readonly (Target | undefined)[],
  merge: (target: Target | undefined, withEarlier: (local: Files) => Files) => Promise<Merged>,
): Promise<Attempt & { readonly promoted: readonly Promoted[] }> {
  const [before, files] = [new Map<string, PackageFile>(), new Map<string, PackageFile>()];
  const [all, parts]: [Merged[], Attempt['parts'][number][]] = [[], []];
  const withEarlier = (local: Files): Files =>
    branch.isPlain
      ? new Map(
          [...local].flatMap(([path, file]) =>
            before.has(path) && !files.has(path) ? [] : [[path, files.get(path) ?? file]],
          ),
        )
      : (all.at(-1)?.files ?? local);
  for (const target of targets) {
    const own = target && { target: target.name };
    try {
      const merged = await merge(target, withEarlier);
      const { local } = merged;
      const paths = [...new Set([...local.keys(), ...merged.files.keys()])].filter(
        (it) => !sameFile(local.get(it), merged.files.get(it)),
      );
      for (const [path, file] of local) if (!before.has(path) && !files.has(path)) before.set(path, file);
      for (const path of local.keys()) files.delete(path);
      for (const [path, file] of merged.files) files.set(path, file);
      all.push(merged);
      parts.push({ outcome: { ...(await outcomeOfMerge(deps, merged, paths)), ...own }, paths });
    } catch (error) {
      if (!own || !(error instanceof VerandaError)) throw error;
      parts.push({ outcome: { ...own, status: 'failed', message: error.message, notes: [] } });
    }
  }
  return {
    base: branch.including([...before.keys(), ...files.keys()]),
    before,
    content: { files, merges: all.flatMap((it) => it.merges), notices: all.flatMap((it) => it.notices ?? []) },
    parts,
    promoted: all.flatMap((it) => it.promoted ?? []),
  };
}

async function outcomeOfMerge(deps: EditDeps, merged: Merged, paths: readonly string[]): Promise<Outcome> {
  const notes = [...(merged.notes ?? []), ...(merged.notices ?? []).map(({ file, message }) => `${file}: ${message}`)];
  if (merged.merges.length > 0) return { status: 'conflicts', message: await conflictWords(deps, merged), notes };
  return paths.length > 0 ? { status: 'changed', message: 'Changed', notes } : unchanged(true, merged.notes);
}

export async function conflictWords(deps: EditDeps, { merges }: DraftContent): Promise<string> {
  return countOf((await openConflictsOf(deps, ...merges)).length, 'conflict');
}
