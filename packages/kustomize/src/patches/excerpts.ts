import {
  entryAt,
  type FieldPath,
  type Files,
  nearestEntry,
  parseDocument,
  positionAt,
  stringAt,
  stringifyYaml,
  textOf,
  type Value,
  type ValueMap,
  type YamlDocument,
} from '@veranda/krm';
import { candidatesFor } from './candidates';
import { type Finding, labelOf } from './finding';
import { pointerOf, reach, stepsOf } from './json-patch';
import { formerSelf } from './past';
import { operationsOf, type Patch } from './patch';
import { unmarked } from './probe';

/** A text, and the lines in it that matter, from 1 and inclusive. */
export interface Excerpt {
  readonly title: string;
  readonly text: string;
  readonly line: number;
  readonly endLine: number;
  /** The path that should follow those lines and does not. */
  readonly missing: string | null;
}

export interface Excerpts {
  /** Its title is the path of the package's file that holds it. */
  readonly patch: Excerpt;
  /** For a patch that matches nothing, the likeliest resource. */
  readonly target: Excerpt | null;
  readonly was: Excerpt | null;
}

type Lines = Pick<Excerpt, 'line' | 'endLine'>;

export function excerptsOf(files: Files, finding: Finding): Excerpts {
  const { patch, scene, blocked, memory, status } = finding;
  const [drift] = finding.drifts;
  const operation = operationsOf(patch)?.[blocked?.operation ?? 0];
  const aimedAt = (resource: ValueMap): FieldPath =>
    operation && status !== 'unmatched'
      ? reach(resource, stepsOf(stringAt(operation, 'path'))).path
      : ['metadata', 'name'];
  const show = (resource: ValueMap | undefined): Excerpt | null =>
    resource ? resourceExcerpt(resource, aimedAt(resource)) : null;
  const target = blocked?.resource ?? scene?.targets[0] ?? candidatesFor(finding)[0];
  const former =
    (memory && target && formerSelf(memory, target, scene?.targets ?? [])?.target) ?? memory?.scene.targets[0];
  const gap = drift && drift.now.name === undefined ? drift.was.name : null;
  return {
    patch: patchExcerpt(files, finding),
    target: blocked
      ? resourceExcerpt(blocked.resource, blocked.path, pointerOf(blocked.missing).slice(1) || null)
      : drift
        ? resourceExcerpt(drift.now.resource, drift.now.path, gap)
        : show(target && unmarked(target)),
    was: drift ? resourceExcerpt(drift.was.resource, drift.was.path) : status === 'applies' ? null : show(former),
  };
}

function resourceExcerpt(resource: Value, path: FieldPath, missing: string | null = null): Excerpt {
  const text = stringifyYaml(resource);
  return {
    title: labelOf(resource as ValueMap),
    text,
    missing,
    ...linesAt({ document: parseDocument(text), line: 1 }, path),
  };
}

function patchExcerpt(files: Files, finding: Finding): Excerpt {
  const { file, ...lines } = placeOf(finding);
  return { title: file, text: textOf(files.get(file)) ?? '', missing: null, ...lines };
}

/** Where to fix a patch: at its operation or item, or at its target if that selects nothing. */
export function placeOf({ patch, status, blocked, drifts }: Finding): Lines & { readonly file: string } {
  const { file, part } = patch.unit.written;
  const entry = [patch.field, patch.index];
  if (status === 'unmatched' && patch.target) return { file, ...linesAt(part, [...entry, 'target']) };
  const inner = blocked
    ? [blocked.operation]
    : (drifts[0]?.at.slice(0, -1) ?? (status === 'unmatched' ? ['metadata', 'name'] : []));
  const lines = linesAt(patch.part, inner);
  if (patch.home.type === 'file') return { file: patch.home.file, ...lines };
  const offset = literalLine(patch);
  return offset === undefined
    ? { file, ...linesAt(part, entry) }
    : { file, line: offset + lines.line, endLine: offset + lines.endLine };
}

/** The line of the `|` that opens an inline patch. Only in that style do its lines lie in the file as they are. */
function literalLine({ home, unit: { written } }: Patch): number | undefined {
  const entry = home.type === 'inline' ? entryAt(written.part.document, home.path) : undefined;
  const isLiteral = entry && 'style' in entry.node && entry.node.style === 'literal';
  return isLiteral ? positionAt(written.part, entry.start).line : undefined;
}

function linesAt(part: { document: YamlDocument; line: number }, path: FieldPath): Lines {
  const { start = 0, contentEnd = 1 } = nearestEntry(part.document, path) ?? {};
  return { line: positionAt(part, start).line, endLine: positionAt(part, Math.max(start, contentEnd - 1)).line };
}
