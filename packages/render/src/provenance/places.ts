import { lineAt, nearestEntry, type PlacedPart, type YamlDocument } from '@veranda/krm';
import { fileOf } from '../pipeline/resource-state';
import type { Workspace } from '../pipeline/workspace';
import type { FieldPlace } from '../render-result';
import type { FieldRef } from '../toolkit/contract';

export interface Whereabouts {
  readonly file: string;
  readonly part: PlacedPart;
  /** The resource as it was before the render; undefined if it is new. */
  readonly old: YamlDocument | undefined;
}

/** Undefined for a resource that is not in the workspace's files. */
export function whereabouts(workspace: Workspace, id: number): Whereabouts | undefined {
  const state = workspace.get(id);
  if (!state) return undefined;
  const file = fileOf(state);
  if (state.input && !workspace.hasTouched(file)) return { file, part: state.input, old: state.input.document };
  const placed = workspace.layoutOf(file).placed.get(id);
  return placed && { file, part: placed.part, old: state.input?.document ?? placed.old };
}

export function placeOf(workspace: Workspace, { id, path, line }: Omit<FieldRef, 'resource'>): FieldPlace | undefined {
  const found = whereabouts(workspace, id);
  if (!found) return undefined;
  const { file, part } = found;
  const entry = nearestEntry(part.document, path);
  // Only in a literal block is each line of the text a line of the file.
  if (line !== undefined && entry?.node.kind === 'scalar' && entry.node.style === 'literal') {
    return { file, line: Math.min(lineAt(part, entry.node.start) + line, lineAt(part, entry.contentEnd - 1)) };
  }
  return { file, line: lineAt(part, entry?.start ?? 0) };
}
