import {
  type FileMode,
  type Files,
  freeTextIn,
  isDataPath,
  type PackageFile,
  readResources,
  remembered,
  sameContent,
  sameFile,
  textOf,
} from '@veranda/krm';
import { type Dispute, digest, type Ledger, type Topic } from '../conflicts/ledger';
import { typedText } from '../conflicts/typed';
import { ENCRYPTED } from '../conflicts/wording';
import { placeOfFile } from '../documents/document';
import { sameSequence } from '../merge-order';
import type { Sides } from '../model';
import { EDITORS, mapSides, winner } from '../sides';
import { cleanLines, isClean, joinHunks, mergeLines } from '../text/merge-lines';
import { isPropertiesPath, mergeProperties } from '../text/merge-properties';
import { isEncryptedAt } from './survey';

const freeTextOf = remembered(freeTextIn);

export function fileTopic(file: string): Topic {
  return { file, resource: null, path: [], origin: file };
}

/** Merges a file that is not read as data: text by lines, anything else whole. Undefined if it is deleted. */
export function mergeOpaqueFile(ledger: Ledger, sources: Sides<Files>, path: string): PackageFile | undefined {
  const files = mapSides(sources, (all) => all.get(path));
  const side = winner(files, sameFile);
  if (side) return files[side];
  const { base, upstream, local } = files;
  if (!upstream || !local) {
    return base && onlyResaved(base, local ?? upstream) ? undefined : settleFile(ledger, sources, path);
  }
  if (!isPlain(upstream) || !isPlain(local)) return settleFile(ledger, sources, path);
  const mode = mergeMode(ledger, sources, path);
  const author = winner(files, (a, b) => a !== undefined && b !== undefined && sameContent(a, b));
  const merged = author ? files[author] : mergeContents(ledger, sources, path);
  return merged && { content: merged.content, mode };
}

export function mergeMode(ledger: Ledger, sources: Sides<Files>, path: string): FileMode {
  const modes = mapSides(sources, (files) => files.get(path)?.mode);
  if (!modes.upstream || !modes.local) return modes.local ?? modes.upstream ?? 'regular';
  const agreed = winner(modes);
  if (agreed) return modes[agreed] ?? 'regular';
  const sides = mapSides(modes, (mode) => ({ present: mode !== undefined, text: mode ?? '', place: null }));
  const side = ledger.choose(fileTopic(path), { kind: 'field', aspect: 'mode', values: modes, sides });
  return modes[side] ?? 'regular';
}

function isPlain({ mode }: PackageFile): boolean {
  return mode === 'regular' || mode === 'executable';
}

/** Other line ends are nothing to lose. */
function onlyResaved(base: PackageFile, file: PackageFile | undefined): boolean {
  const [before, after] = [textOf(base), textOf(file)];
  if (before === undefined || after === undefined || base.mode !== file?.mode) return false;
  return sameSequence(cleanLines(before), cleanLines(after));
}

function syntaxFault(path: string, text: string): { message: string; line?: number } | undefined {
  return isDataPath(path) ? readResources(path, text).problems.find(({ code }) => code === 'bad-yaml') : undefined;
}

function mergeContents(ledger: Ledger, sources: Sides<Files>, path: string): PackageFile | undefined {
  const { base = '', upstream, local } = mapSides(sources, (files) => textOf(files.get(path)));
  if (upstream === undefined || local === undefined) return settleFile(ledger, sources, path);
  const texts = { base, upstream, local };
  if (!ledger.isCoarse && isEncryptedAt(sources, path)) {
    const side = winner(mapSides(texts, cleanLines), sameSequence);
    return side ? sources[side].get(path) : settleFile(ledger, sources, path);
  }
  const byKey = !ledger.isCoarse && isPropertiesPath(path) ? mergeProperties(texts, path) : undefined;
  const isFreeText = EDITORS.some((side) => freeTextOf(sources[side])(path));
  const broken = isFreeText ? [] : EDITORS.filter((side) => syntaxFault(path, texts[side]));
  const mustParse = !isFreeText && broken.length === 0;
  let hunks = byKey ?? mergeLines(texts);
  // Lines that merge may not parse together. Each side's whole text is then the only safe choice.
  if (mustParse && EDITORS.some((side) => syntaxFault(path, joinHunks(hunks, side)))) hunks = [texts];
  if (broken.length > 0) {
    ledger.notice(
      fileTopic(path),
      `The ${broken.join(' and the ')} file is not valid YAML, so it was merged by lines.`,
    );
  }
  if (isClean(hunks)) return { content: joinHunks(hunks, 'local'), mode: 'regular' };
  const canKeepBoth = !byKey && !(mustParse && syntaxFault(path, joinHunks(hunks, 'both')));
  return settleFile(ledger, sources, path, { hunks, canKeepBoth }, mustParse);
}

function settleFile(
  ledger: Ledger,
  sources: Sides<Files>,
  path: string,
  details: Pick<Dispute, 'hunks' | 'canKeepBoth'> = {},
  mustParse = false,
): PackageFile | undefined {
  const files = mapSides(sources, (all) => all.get(path));
  const isText = EDITORS.every((side) => !files[side] || textOf(files[side]) !== undefined);
  const texts = mapSides(files, (file) => (typeof file?.content === 'string' ? file.content : undefined));
  const dispute: Dispute = {
    kind: isText ? 'text' : 'binary',
    values: texts,
    sides: mapSides(texts, (text = '', side) => ({
      present: files[side] !== undefined,
      text,
      place: placeOfFile(sources[side], path),
    })),
    detail: isText ? '' : Object.values(mapSides(files, (file) => file && file.mode + digest(file.content))).join(),
    canType: isText ? 'text' : null,
    ...(isEncryptedAt(sources, path) && { reason: ENCRYPTED }),
    ...details,
  };
  const verdict = ledger.settle(fileTopic(path), dispute);
  const mode = (files.local ?? files.upstream)?.mode ?? 'regular';
  if ('take' in verdict) {
    if (details.hunks) return { content: joinHunks(details.hunks, verdict.take), mode };
    return files[verdict.take === 'upstream' ? 'upstream' : 'local'];
  }
  const content = typedText(verdict);
  const fault = mustParse ? syntaxFault(path, content) : undefined;
  if (fault) verdict.refuse(fault.message.replace(/\.$/, ''), fault.line);
  return 'yaml' in verdict && content.trim() === '' ? undefined : { content, mode };
}
