import type { Condition, Files } from '@veranda/krm';
import type { Revision } from '../../catalog/revision';
import type { RenderDeps } from '../../checks/output/rendering';
import { standingOf } from '../../checks/readiness/standing';
import { kptfileOf } from '../../files/ownership';
import { claimsIn, conditionIn, contentDigest, stamped, voided, withConditions } from '../../files/stamps';

/** The draft that a write replaces. */
export interface Replaced {
  readonly revision: Revision;
  /** The conditions whose status the writer changed by hand, and whether they saw all the content that is written. */
  readonly edited?: { readonly types: readonly string[]; readonly sawContent: boolean };
}

/**
 * Renders files, and resets every condition that was set for other content. Only the replaced draft or the writer can
 * vouch for one, so nothing that comes with a copy, a merge or an upload stays True.
 */
export async function renderWithConditions(
  deps: RenderDeps,
  render: (files: Files) => Promise<Files>,
  files: Files,
  replaced?: Replaced,
): Promise<Files> {
  const claims = claimsIn(kptfileOf(files));
  const reset = withConditions(files, claims.map(voided));
  const probe = await render(reset);
  const { types: edited = [], sawContent = false } = replaced?.edited ?? {};
  const held = replaced ? (await standingOf(deps, replaced.revision)).held : [];
  if (claims.length === 0 && held.length === 0) return probe;

  const digest = contentDigest(probe);
  const before = replaced && contentDigest(await replaced.revision.files());
  // A store that renders what it is sent makes of the same files what it stored before, whatever Veranda's render gives.
  const isUnchanged =
    before === digest || (replaced?.revision.repository.traits.rendersOnSave && before === contentDigest(files));
  const carried = (isUnchanged ? held : [])
    .filter(({ type }) => !edited.includes(type))
    .map((condition) => stamped(sameStatusAmong(claims, condition) ?? condition, before ?? digest));
  const set = claims.filter(({ type }) => sawContent && edited.includes(type)).map((claim) => stamped(claim, digest));
  const computed = claims.filter(({ type }) => conditionIn(kptfileOf(probe), type)?.status !== 'Unknown');
  const kept = new Map([...carried, ...set, ...computed].map((condition) => [condition.type, condition]));
  if (kept.size === 0) return probe;
  // From the files as they came, so that a condition that stays keeps its text.
  const dropped = claims.filter(({ type }) => !kept.has(type)).map(voided);
  return render(withConditions(files, [...kept.values(), ...dropped]));
}

function sameStatusAmong(claims: readonly Condition[], { type, status }: Condition): Condition | undefined {
  return claims.find((claim) => claim.type === type && claim.status === status);
}

/** The conditions that an edit of the Kptfile adds, removes or gives another status. */
export function editedConditions(before: Files, after: Files): string[] {
  const [older, newer] = [kptfileOf(before), kptfileOf(after)];
  const types = [older, newer].flatMap(({ status }) => status?.conditions ?? []).map(({ type }) => type);
  return [...new Set(types)].filter((type) => conditionIn(older, type)?.status !== conditionIn(newer, type)?.status);
}
