import { type Files, fingerprint, groupBy, sameValue, type Value } from '@veranda/krm';
import {
  type Address,
  addressFollower,
  type ChangedField,
  changedFields,
  type Editor,
  otherThan,
  readField,
  type Sides,
} from '@veranda/merge';
import { piecesOf } from './hand-edits';

/** What one side of a merge changed in the built output, and what has become of that. */
export class BuiltChange {
  readonly #own: Files;
  readonly #fields: readonly ChangedField[];
  readonly #followers: readonly ((address: Address) => Address | undefined)[];

  /** `results` are builds of the merge's outcome. Values that `written` holds as they are built are left aside. */
  constructor(
    private readonly built: Sides<Files>,
    private readonly side: Editor,
    private readonly results: readonly Files[],
    written: Files = new Map(),
  ) {
    this.#own = built[side];
    this.#followers = results.map((result) => addressFollower(this.#own, result));
    const inWritten = this.#readerOf(written);
    this.#fields = changedFields(built.base, this.#own).filter(
      ({ after }) =>
        after.path.length > 0 && !sameValue(inWritten(after), this.#wanted(after)) && !isChecksum(this.#own, after),
    );
  }

  /**
   * The fields in which each result has the other side's value. With `seesPins` that may be the old one, as when the
   * other's new patch repeats it.
   */
  overridden(seesPins: boolean): ChangedField[] {
    const inOther = this.#readerOf(this.built[otherThan(this.side)]);
    const inResults = this.results.map((result, at) => this.#readerOf(result, this.#followers[at]));
    return this.#fields.filter(({ before, after }) => {
      const [was, wanted, theirs] = [readField(this.built.base, before).value, this.#wanted(after), inOther(after)];
      const isLostIn = (result: Value | undefined): boolean =>
        sameValue(result, theirs) || losesPiece({ was, wanted, theirs }, result);
      return (
        this.#followers[0]?.(after) !== undefined &&
        ![wanted, ...(seesPins ? [] : [was])].some((value) => sameValue(value, theirs)) &&
        inResults.every((read) => isLostIn(read(after)))
      );
    });
  }

  /** One field of each resource that no result has. An edit that still shows elsewhere, like a common label, is not lost. */
  leftOut(): ChangedField[] {
    const isGone = ({ after }: ChangedField): boolean => this.#followers.every((follow) => !follow(after));
    const shown = new Set(this.#fields.filter((field) => !isGone(field)).map((field) => this.#editOf(field)));
    const lost = this.#fields.filter((field) => isGone(field) && !shown.has(this.#editOf(field)));
    return [...groupBy(lost, ({ after }) => `${after.file} ${after.own}`).values()].flatMap(([first]) => first ?? []);
  }

  /** One prefix or suffix gives each name another value. */
  #editOf({ after }: ChangedField): string {
    return isName(after) ? 'name' : fingerprint([after.path.at(-1) ?? null, this.#wanted(after) ?? null]);
  }

  #wanted(address: Address): Value | undefined {
    return readField(this.#own, address).value;
  }

  #readerOf(files: Files, follow = addressFollower(this.#own, files)): (address: Address) => Value | undefined {
    return (address) => readField(files, follow(address) ?? address).value;
  }
}

/** Whether a text or a list lacks a line or an entry that a side added. One that neither side has may combine both. */
function losesPiece(sides: Record<'was' | 'wanted' | 'theirs', Value | undefined>, result: Value | undefined): boolean {
  const setOf = (value: Value | undefined): Set<string> => new Set(piecesOf(value));
  const [was, wanted, theirs, held] = [setOf(sides.was), setOf(sides.wanted), setOf(sides.theirs), setOf(result)];
  return (
    held.size > 0 &&
    [...wanted].some((piece) => !was.has(piece) && !held.has(piece)) &&
    [...held].every((piece) => wanted.has(piece) || theirs.has(piece))
  );
}

/** Whether a field holds the name of a resource, its own or one that it points at. */
export function isName({ path }: Address): boolean {
  return /(^n|N)ame$/.test(String(path.at(-1)));
}

/** Charts put one on a pod to restart it. It only follows another field. */
export function isChecksum(files: Files, address: Address): boolean {
  return address.path.includes('annotations') && /^[0-9a-f]{64}$/.test(String(readField(files, address).value));
}
