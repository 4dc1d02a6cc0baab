import { fingerprint, isMap, isScalar, type Plan, sameValue, type Value } from '@veranda/krm';
import { addsComment, allComments } from '../fields/comments';
import type { Item } from '../fields/item';
import { planOf, take, withChildren } from '../fields/plans';
import { chooseSide, sidesAt } from '../fields/settle-field';
import { childSpot, keyAt, type MergeSpot, type Spot, valuesAt } from '../fields/spot';
import { attempt } from '../fields/units';
import { mergeOrder } from '../merge-order';
import type { PathStep, Sides } from '../model';
import { EDITORS, type Editor, mapSides, otherThan, winner } from '../sides';
import { entriesOf, type ListEntry } from './entries';
import { flagsOf, isCommandLine } from './flags';
import { isRule, titleOf } from './grants';
import { type Guard, guardOf, holdsRules, isInRbac } from './guards';
import { orderMatters } from './list-keys';
import { type EntryMatch, holdsScalars, type ListKind, matchEntries } from './match-entries';
import { noticeOrder, noticeRename } from './notices';

/** Merges a list without a key that both sides changed, entry by entry. It runs on trial, as a unit. */
export class EntryMerge {
  private readonly kind: ListKind;
  private readonly matches: Sides<EntryMatch[]>;
  /** Set where parts of the two commands would make no third. A choice then takes one whole. */
  private isIndivisible: boolean;
  private readonly guard: Guard | undefined;

  constructor(
    private readonly spot: Spot,
    private readonly mergeChild: MergeSpot,
  ) {
    this.kind = kindOf(spot);
    const entries =
      this.kind === 'command' ? flagsOf(spot.items) : mapSides(spot.items, (list) => entriesOf(list, keyAt(spot)));
    this.matches = matchEntries(entries, this.kind);
    this.isIndivisible = this.kind === 'command' && EDITORS.some((side) => keepsNothing(this.matches.base, side));
    this.guard = guardOf(spot);
  }

  into(layout: Item): Plan {
    const { spot, kind, matches } = this;
    const { ledger } = spot.scope;
    const isOrdered = !isInRbac(spot);
    const earlier = ledger.count;
    const decide = (bothMoved: boolean): Editor =>
      isOrdered && (bothMoved || kind === 'command')
        ? ledger.choose(spot.topic, { kind: 'field', aspect: 'order', values: valuesAt(spot), sides: sidesAt(spot) })
        : 'local';
    const { keys, guessed } = mergeOrder(matches, { first: 'upstream', decide });
    if (kind === 'command') this.askAboutLooseWords();
    const children = withoutEchoes(keys.map((match, index) => ({ match, plans: this.mergeMatch(match, index) })));
    const merged = children.map(({ value }) => value);
    const addsUnnamed = keys.some(({ base, upstream, local }) => !base && (upstream ?? local)?.name === undefined);
    if (guessed && isOrdered && (addsUnnamed || orderMatters(spot.topic.path, merged))) noticeOrder(spot);

    const objection = this.guard?.objectsToAll?.(merged);
    if (objection) chooseSide(spot, objection);
    if (objection || (this.isIndivisible && ledger.count > earlier)) {
      return take(spot.scope, spot.items[ledger.preferred] as Item);
    }
    return withChildren(planOf(layout), children);
  }

  /** A word means what its neighbours make of it, so one that lost them to the other side cannot stay by itself. */
  private askAboutLooseWords(): void {
    for (const side of EDITORS) {
      const list = this.matches[side];
      const isGone = (match: EntryMatch | undefined): boolean => Boolean(match?.base && !match[otherThan(side)]);
      const isLoose = (match: EntryMatch, index: number): boolean =>
        match[side]?.name === undefined &&
        (match.base
          ? isGone(match) && !sameValue(match.base.value, match[side]?.value)
          : !match[otherThan(side)] && isGone(list[index - 1]) && list[index - 1]?.base?.name === undefined);
      const index = list.findIndex(isLoose);
      if (index < 0) continue;
      this.isIndivisible = true;
      chooseSide(this.spotOf(list[index] as EntryMatch, index));
    }
  }

  private mergeMatch(match: EntryMatch, index: number): Plan[] {
    if (this.spot.scope.trial === 'both' && this.keepsBoth(match, index)) {
      return EDITORS.flatMap((side) => this.plansOf(match[side]));
    }
    const merged = this.merge(match, index);
    const reason = merged.map(({ value }) => this.guard?.objectsTo(value)).find(Boolean);
    if (reason) return this.plansOf(match[chooseSide(this.spotOf(match, index), reason)]);
    if (merged[0] && !match.areRivals) this.noticeDoubts(match, merged[0].value);
    return merged;
  }

  private merge(match: EntryMatch, index: number, spot = this.spot): Plan[] {
    if (!hasSameParts(match))
      return this.plansOf(match[uncontested(match) ?? chooseSide(this.spotOf(match, index, spot))]);
    const { items } = (match.local ?? match.upstream) as ListEntry;
    return items.flatMap((_item, part) => this.mergeChild(this.spotOf(match, index, spot, part)) ?? []);
  }

  /** Whether "Keep both" answers a clash at this entry, by keeping each side's version. */
  private keepsBoth(match: EntryMatch, index: number): boolean {
    const isAllowed = EDITORS.every((side) => !match[side] || !this.guard?.objectsTo(match[side].value));
    if (this.isIndivisible || !isAllowed || !canKeepBoth(match)) return false;
    return attempt(this.spot, (spot) => this.merge(match, index, spot)[0], 'local').conflicts.length > 0;
  }

  /** The spot of a whole entry, or of one `part` of a flag with its value. */
  private spotOf({ base, upstream, local }: EntryMatch, index: number, list = this.spot, part?: number): Spot {
    const { name, value } = (base ?? local ?? upstream) as ListEntry;
    const unnamed: PathStep = isScalar(value) && !String(value).includes('\n') ? { value } : { index };
    const step = this.kind === 'rules' ? { rule: titleOf(value) } : name === undefined ? unnamed : { name };
    const itemOf = ({ value, items }: ListEntry): Item | undefined =>
      part === undefined ? { value, entry: items.at(-1)?.entry } : items[part];
    return childSpot(
      list,
      step,
      mapSides({ base, upstream, local }, (entry) => entry && itemOf(entry)),
    );
  }

  private plansOf(entry: ListEntry | undefined): Plan[] {
    return entry?.items.map((item) => take(this.spot.scope, item)) ?? [];
  }

  private noticeDoubts({ base, upstream, local }: EntryMatch, merged: Value): void {
    if (!base || !upstream || !local) return;
    const values = { base: base.value, upstream: upstream.value, local: local.value };
    if (winner(values, sameValue)) return;
    const doubt = this.guard?.doubts?.(merged, values);
    if (doubt) this.spot.scope.ledger.notice(this.spot.topic, doubt);
    if (isMap(merged)) noticeRename(this.spot, { base: base.name, upstream: upstream.name, local: local.name });
  }
}

function kindOf(spot: Spot): ListKind {
  if (isCommandLine(keyAt(spot), spot.items)) return 'command';
  if (holdsRules(spot)) return 'rules';
  return isRule(spot.parent?.items.local?.value) ? 'set' : 'other';
}

/** Leaves out what one side added if the other's edit of an old entry says the same. */
function withoutEchoes(entries: readonly { match: EntryMatch; plans: Plan[] }[]): Plan[] {
  const printOf = (plans: readonly Plan[]): string => fingerprint(plans.map(({ value }) => value));
  const isEdited = ({ base }: EntryMatch, plans: readonly Plan[]): boolean =>
    base !== undefined && printOf(plans) !== printOf(base.items);
  const edited = new Set(
    entries.filter(({ match, plans }) => isEdited(match, plans)).map(({ plans }) => printOf(plans)),
  );
  return entries.flatMap(({ match: { base, upstream, local }, plans }) => {
    const isCommented = plans.some(({ template }) => allComments(template).length > 0);
    return !base && !(upstream && local) && !isCommented && edited.has(printOf(plans)) ? [] : plans;
  });
}

function keepsNothing(old: readonly EntryMatch[], side: Editor): boolean {
  const isKept = ({ base, [side]: own }: EntryMatch): boolean =>
    own !== undefined && (own.name === undefined ? sameValue(base?.value, own.value) : own.name === base?.name);
  return old.length > 0 && !old.some(isKept);
}

/** Whether the versions can be merged item by item. A flag with its value goes, or stays, as a whole. */
function hasSameParts({ base, upstream, local, areRivals }: EntryMatch): boolean {
  const counts = new Set([base, upstream, local].flatMap((entry) => entry?.items.length ?? []));
  if (areRivals || counts.size > 1) return false;
  return counts.has(1) || (upstream?.name !== undefined && sameValue(upstream.items[0]?.value, local?.items[0]?.value));
}

/** The side to take whole, if the other changed neither the entry nor its comments. */
function uncontested({ base, upstream, local }: EntryMatch): Editor | undefined {
  const versions = { base, upstream, local };
  const comments = mapSides(versions, (entry) => entry?.items.flatMap((item) => allComments(item.entry)) ?? []);
  const written = mapSides(versions, (entry) => entry?.items.map(({ value }) => value));
  const meant = mapSides(versions, (entry) => entry?.value);
  const side = winner(written, sameValue) ?? winner(meant, sameValue);
  if (!side) return undefined;
  const losesNothing = (kept: Editor): boolean =>
    !addsComment([...comments.base, ...comments[kept]], comments[otherThan(kept)]);
  return (sameValue(meant.upstream, meant.local) ? [side, otherThan(side)] : [side]).find(losesNothing);
}

/** Never two versions of one flag or setting, nor of one map that both sides edited. */
function canKeepBoth(match: EntryMatch): boolean {
  const { base, upstream, local, areRivals } = match;
  if (!upstream || !local) return true;
  if (sameValue(upstream.value, local.value)) return false;
  if (!holdsScalars(match)) return areRivals || !base;
  return upstream.fullName === undefined || upstream.fullName !== local.fullName;
}
