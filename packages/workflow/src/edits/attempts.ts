import { type Files, joinPaths, type PackageFile, relativeTo, sameFile, sameFiles, withTexts } from '@veranda/krm';
import { countOf } from '../basics/words';
import type { Revision } from '../catalog/revision';
import { plainFiles } from '../files/plain-files';
import { type DraftContent, openConflictsOf } from '../merging/conflicts';
import { type CopiedChange, mergeChange } from './copy-change';
import { editTargets, type TargetEdit } from './edit-targets';
import { cannotEdit } from './kinds/kind';
import { applyEdit, type Edit } from './kinds/kinds';
import type { Scope } from './package-targets';
import { type EditDeps, type Outcome, unchanged } from './plan';

/** An edit before it is held against the render and the builds. */
export interface Attempt {
  readonly base: Revision;
  readonly before: Files;
  readonly content: DraftContent;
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

/** In the package `.`, each folder has a merge of its own. */
export async function inMerge(
  deps: EditDeps,
  change: CopiedChange,
  branch: Revision,
  scope: Scope | undefined,
): Promise<Attempt> {
  if (branch.isPlain !== (change.overlay !== undefined))
    throw cannotEdit('A change goes from a kpt package to others, or from a folder of the package `.` to others.');
  if (branch.isPlain && !scope?.isNamed) throw cannotEdit('Name the targets that are to get the change.');
  const [before, files] = [new Map<string, PackageFile>(), new Map<string, PackageFile>()];
  const [merges, notices, parts]: [
    DraftContent['merges'][number][],
    NonNullable<DraftContent['notices']>[number][],
    Attempt['parts'][number][],
  ] = [[], [], []];
  const folders = new Map(scope?.chosen.map((target) => [target.path, target]));
  for (const target of branch.isPlain ? folders.values() : [undefined]) {
    if (target && (target.inputs.length === 0 || !scope?.owns(joinPaths(target.path, 'file')))) {
      parts.push({
        outcome: {
          target: target.name,
          status: 'failed',
          message: 'It has no folder of its own in this package.',
          notes: [],
        },
      });
      continue;
    }
    const { local, ...content } = await mergeChange(deps, change, branch, target);
    for (const [path, file] of local) before.set(path, file);
    for (const [path, file] of content.files) files.set(path, file);
    merges.push(...content.merges);
    notices.push(...(content.notices ?? []));
    const paths = [...new Set([...local.keys(), ...content.files.keys()])].filter(
      (it) => !sameFile(local.get(it), content.files.get(it)),
    );
    const notes = (content.notices ?? []).map(({ file, message }) => `${file}: ${message}`);
    const changed: Outcome = paths.length > 0 ? { status: 'changed', message: 'Changed', notes } : unchanged(true);
    const outcome: Outcome =
      content.merges.length > 0 ? { status: 'conflicts', message: await conflictWords(deps, content), notes } : changed;
    parts.push({ outcome: { ...outcome, ...(target && { target: target.name }) }, paths });
  }
  return {
    base: branch.including([...before.keys(), ...files.keys()]),
    before,
    content: { files, merges, notices },
    parts,
  };
}

export async function conflictWords(deps: EditDeps, { merges }: DraftContent): Promise<string> {
  return countOf((await openConflictsOf(deps, ...merges)).length, 'conflict');
}
