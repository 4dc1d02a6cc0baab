import { digestOf } from '@veranda/store';
import { z } from 'zod';
import { badEdit } from './kinds/kind';
import { type Edit, editFields, editsIn } from './kinds/kinds';

const selection = z.object({
  repository: z.string(),
  package: z.string(),
  targets: z.array(z.string()).optional(),
  /** The `state` that a preview gave. */
  state: z.string().optional(),
});

const draftChange = z.object({ revision: z.string(), version: z.string() });

export const bulkEdit = z.object({ packages: z.array(selection), change: draftChange.optional(), ...editFields });

export type Selection = z.infer<typeof selection>;
export type DraftChange = z.infer<typeof draftChange>;
export type BulkEdit = z.infer<typeof bulkEdit>;

export function editOf(request: BulkEdit): Edit | DraftChange {
  const [edit, second] = [...editsIn(request), ...(request.change ? [request.change] : [])];
  if (edit && !second) return edit;
  throw badEdit(`Give exactly one edit: ${Object.keys(editFields).join(', ')} or change.`);
}

export function nameOfSelection({ repository, package: name }: Selection): string {
  return `${repository}/${name}`;
}

export function refuseDoubles({ packages }: BulkEdit): void {
  const seen = new Set<string>();
  const double = packages.map(nameOfSelection).find((name) => seen.size === seen.add(name).size);
  if (double) throw badEdit(`${double} is named twice. Name it once, with all its targets.`);
}

/** A line of a draft's first step, by which the same edit knows that draft again. */
export function markOf(request: BulkEdit, { targets }: Selection): string {
  return `Bulk edit ${digestOf([JSON.stringify([editOf(request), targets?.toSorted()])]).slice(0, 12)}`;
}
