import {
  baseNameOf,
  type Files,
  filesFromTexts,
  fingerprint,
  isDataPath,
  isEncrypted,
  isKptfilePath,
  parseYaml,
  sameValue,
  syntaxProblems,
  textOf,
  type Value,
} from '@veranda/krm';
import { describeConflict, type SideNames } from '../conflicts/describe-conflict';
import { sameSequence } from '../merge-order';
import type { Hunk, Notice, Sides } from '../model';
import { mergePackages } from '../package/merge-packages';
import { EDITORS, mapSides, winner } from '../sides';
import { cleanLines, isClean } from '../text/merge-lines';
import { disputedLines } from './disputed-lines';
import { ADDED_TWICE, isGuess, isHarmless, ownNotices, withOwnValues } from './doubts';
import { bookkeepingMask } from './mask-bookkeeping';

/** What git's own merge makes of the file. */
export interface LineMerge {
  readonly text: string;
  readonly isClean: boolean;
}

export interface Finding extends Omit<Notice, 'file'> {
  readonly severity: 'conflict' | 'notice';
}

export interface FileMerge {
  /** Undefined where the result of the line merge stands, whether it is clean or not. */
  readonly hunks?: readonly Hunk[];
  readonly findings: readonly Finding[];
}

/** Comments that a preprocessor obeys, as ytt's `#@ if`. No field may cross one. */
const DIRECTIVE = /^[ \t]*#(@|[ \t]*\{[{%])/m;
/** Whole in the eyes of the tool that wrote it, such as pnpm-lock.yaml. */
const LOCK_FILE = /[-.]lock\.(ya?ml|json)$/;

/**
 * Merges one file for git, where local is "ours" and upstream is "theirs". Unlike an upgrade, it has no side that
 * owns the bookkeeping, no other files, and no reviewer who reads its notices.
 */
export function mergeFile(path: string, texts: Sides<string>, byLines: LineMerge, names: SideNames): FileMerge {
  if (EDITORS.some((side) => holdsEncrypted(texts[side]))) return mergeEncrypted(texts);
  if (!isDataPath(path)) return { findings: [] };
  if (!EDITORS.every((side) => dataOf(texts[side]))) {
    return { findings: EDITORS.flatMap((side) => syntaxNotice(path, texts[side], names[side])) };
  }
  const isTemplate = (text: string): boolean => /(^|\/)templates\//.test(path) && text.includes('{{');
  const isData = (text: string): boolean => dataOf(text) !== undefined && !isTemplate(text) && !DIRECTIVE.test(text);
  if (!LOCK_FILE.test(path) && Object.values(texts).every(isData)) return mergeData(path, texts, byLines, names);
  if (!byLines.isClean || dataOf(byLines.text)) return { findings: [] };
  return stopAt([wholeFileConflict('Each side is valid YAML, but their lines together are not.')], texts, byLines);
}

function mergeData(path: string, texts: Sides<string>, byLines: LineMerge, names: SideNames): FileMerge {
  // Git gives an empty base for a file that both sides added.
  if (texts.base === '' && !sameValue(dataOf(texts.local), dataOf(texts.upstream))) {
    return { hunks: disputedLines(texts), findings: [wholeFileConflict(ADDED_TWICE)] };
  }
  // Under its own name, a Kptfile would keep our name, origin and conditions, whatever they did to those. A
  // kustomization has no bookkeeping, and is likewise the one document of its file, however it is renamed.
  const file = isKptfilePath(path) ? 'kustomization.yaml' : baseNameOf(path);
  const { hide, show } = bookkeepingMask(texts);
  const sources = mapSides(texts, (text, side) =>
    filesFromTexts(side === 'base' && text === '' ? {} : { [file]: hide(text) }),
  );
  const textIn = (files: Files): string => show(textOf(files.get(file)) ?? '');
  const merged = mergePackages(sources);
  const linesAgree = byLines.isClean && sameDocuments(byLines.text, textIn(merged.files));
  const notices = [
    ...merged.notices.filter((notice) => !isHarmless(notice)),
    ...ownNotices(file, sources, isKptfilePath(path)),
  ];
  const doubts = new Set(notices.filter((notice) => !(linesAgree && isGuess(notice))));
  const findings = [
    ...merged.conflicts.map((conflict) => ({ ...conflict, message: describeConflict(conflict, names), asks: true })),
    ...notices.map((notice) => ({ ...notice, asks: doubts.has(notice) })),
  ].map(
    ({ resource, path: steps, message, asks }): Finding => ({
      severity: asks ? 'conflict' : 'notice',
      resource,
      path: steps.map((step) => (typeof step === 'string' ? show(step) : step)),
      message: show(message),
    }),
  );
  const isSettled = merged.conflicts.length === 0 && doubts.size === 0;
  // Where git is right, its bytes stand. A host that merges without the driver then comes to the same commit.
  if (isSettled && linesAgree) return { findings };

  const [upstream, local] = EDITORS.map((side) => {
    const { files } = side === 'local' || isSettled ? merged : mergePackages(sources, { prefer: side });
    const own = withOwnValues(files, sources[side], [...doubts]);
    const text = own && textIn(own);
    return text !== undefined && hasNewComments(text, texts[side], texts.base) ? text : undefined;
  });
  if (upstream === undefined || local === undefined) return stopAt(findings, texts, byLines);
  if (isSettled) return { hunks: [{ merged: local }], findings };
  const hunks = disputedLines({ base: texts.base, upstream, local });
  return isClean(hunks) ? stopAt(findings, texts, byLines) : { hunks, findings };
}

/** The package merge counts empty annotations as none, and so overlooks a comment on them. */
function hasNewComments(outcome: string, side: string, base: string): boolean {
  const commentsIn = (text: string): string[] => text.match(/(?<!\S)#.*/g)?.map((line) => line.trimEnd()) ?? [];
  const known = new Set([...commentsIn(base), ...commentsIn(outcome)]);
  return commentsIn(side).every((comment) => known.has(comment));
}

/** For a conflict that has no field to put markers around: git's own markers, or else all that the sides differ in. */
function stopAt(findings: readonly Finding[], texts: Sides<string>, byLines: LineMerge): FileMerge {
  return byLines.isClean ? { hunks: disputedLines(texts), findings } : { findings };
}

/** A template is not meant to be YAML, and nor is the conflict that `git rerere` merges a resolution into. */
function syntaxNotice(path: string, text: string, name: string): Finding[] {
  const [problem] = /\{[{%]|^<{7}/m.test(text) ? [] : syntaxProblems(path, parseYaml(text));
  if (!problem) return [];
  const message = `It was merged by lines, since ${name} has no valid YAML at line ${problem.line}. ${problem.message}`;
  return [{ severity: 'notice', resource: null, path: [], message }];
}

function holdsEncrypted(text: string): boolean {
  return text.includes('ENC[') && parseYaml(text).parts.some(({ document }) => isEncrypted(document.value));
}

/** Git would mark the MAC alone, and neither choice there would decrypt. */
function mergeEncrypted(texts: Sides<string>): FileMerge {
  const side = winner(mapSides(texts, cleanLines), sameSequence);
  if (side) return { hunks: [{ merged: texts[side] }], findings: [] };
  const message = "SOPS encrypted this file as a whole. Keep one side, and make the other's edits again with sops.";
  return { hunks: [texts], findings: [wholeFileConflict(message)] };
}

export function wholeFileConflict(message: string): Finding {
  return { severity: 'conflict', resource: null, path: [], message };
}

/** In any order. */
function sameDocuments(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => dataOf(text)?.map(fingerprint).sort());
  return sameValue(first, second);
}

/** Undefined if it is not valid YAML. */
function dataOf(text: string): Value[] | undefined {
  const documents = parseYaml(text).parts.map(({ document }) => document);
  if (documents.some(({ fault }) => fault)) return undefined;
  return documents.flatMap(({ value }) => (value === undefined ? [] : [value]));
}
