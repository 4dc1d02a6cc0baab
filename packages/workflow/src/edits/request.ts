import { scryptSync } from 'node:crypto';
import { remembered } from '@veranda/krm';
import { digestOf } from '@veranda/store';
import { z } from 'zod';
import { place } from '../records/promotions';
import { badEdit } from './kinds/kind';
import { type Edit, editFields, editsIn } from './kinds/kinds';

const selection = z.object({
  repository: z.string(),
  package: z.string(),
  targets: z.array(z.string()).optional(),
  /** Where a package is named several times, each has a draft of its own, whose name ends in this. */
  part: z.string().optional(),
  /** The `state` that a preview gave. */
  state: z.string().optional(),
});

const draftChange = z.object({ revision: z.string(), version: z.string() });

/** A change, as a diff names it. */
const named = z.object({ file: z.string().optional(), resource: z.string().nullable(), field: z.string() });

const promotion = z.object({
  from: place,
  /** The state of the source that was looked at. */
  commit: z.string().optional(),
  leave: z.array(named).optional(),
  /** In place of what has changed: these differences of the built output. */
  only: z.array(named).optional(),
});

export const bulkEdit = z.object({
  packages: z.array(selection),
  change: draftChange.optional(),
  promote: promotion.optional(),
  ...editFields,
});

export type Selection = z.infer<typeof selection>;
export type DraftChange = z.infer<typeof draftChange>;
export type Named = z.infer<typeof named>;
export type PromotionRequest = z.infer<typeof promotion>;
export type BulkEdit = z.infer<typeof bulkEdit>;

export function editOf(request: BulkEdit): Edit | DraftChange | PromotionRequest {
  const [edit, second] = [...editsIn(request), request.change, request.promote].filter((it) => it !== undefined);
  if (edit && !second) return edit;
  throw badEdit(`Give exactly one edit: ${Object.keys(editFields).join(', ')}, change or promote.`);
}

export function nameOfSelection({ repository, package: name, part }: Selection): string {
  return `${repository}/${name}${part ? ` (${part})` : ''}`;
}

export function workspaceOf(workspace: string, { part }: Selection): string {
  return part ? `${workspace}-${part}` : workspace;
}

export function refuseDoubles({ packages }: BulkEdit): void {
  const seen = new Set<string>();
  const double = packages.map(nameOfSelection).find((name) => seen.size === seen.add(name).size);
  if (double) throw badEdit(`${double} is named twice. Name it once, with all its targets.`);
}

/** An edit may set a password, and viewers read its mark. So it is hashed as a password is, which makes guessing slow. */
const hashOf = remembered((request: BulkEdit) =>
  scryptSync(JSON.stringify(editOf(request)), 'veranda-bulk-edit', 32).toString('hex'),
);

/** A line of a draft's first step, by which the same edit knows that draft again. */
export function markOf(request: BulkEdit, { targets }: Selection): string {
  return `Bulk edit ${digestOf([JSON.stringify([hashOf(request), targets?.toSorted()])]).slice(0, 12)}`;
}
