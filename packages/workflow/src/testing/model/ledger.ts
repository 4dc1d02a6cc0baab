import { type Blueprint, type Edit, type Field, type Values, valuesIn } from './package-texts';

/** What the people who worked on a draft mean it to do. */
export class DraftLedger {
  readonly written = new Set<string>();
  /** Values that someone replaced, chose against or rolled back. */
  readonly dismissed = new Set<string>();
  /** The blueprint revisions that someone asked it to move to. */
  readonly upstreams = new Set<number>();
  /** Whether it holds a person's typing or choice, so that only a person may discard it. */
  hasWork = false;
  hasOutsideChange = false;
  isRollBack = false;
}

/** What is on the branch for one site, read without Veranda. */
export interface Deployed {
  readonly output: string;
  /** The blueprint revision that its Kptfile locks. */
  readonly upstream: number;
}

export interface Release {
  readonly id: string;
  readonly gained: readonly string[];
  readonly displaced: readonly string[];
  readonly upstreamBefore: number | undefined;
  readonly upstream: number;
}

/** The model of one site: which values its branch must hold, and which it must not. It knows nothing of merging. */
export class SiteLedger {
  readonly drafts = new Map<string, DraftLedger>();
  /** Oldest first. */
  releases: Release[] = [];
  upstream: number | undefined;
  #owed = new Set<string>();
  readonly #banned = new Set<string>();
  /** The fields in which the site may rightly differ from its blueprint. */
  readonly #overridden = new Set<Field | undefined>();
  /** After an upgrade is undone under a later one, the site holds parts of two blueprint revisions. */
  #isMixed = false;

  constructor(
    private readonly values: Values,
    private readonly blueprints: readonly Blueprint[],
  ) {}

  draft(id: string): DraftLedger {
    const draft = this.drafts.get(id) ?? new DraftLedger();
    this.drafts.set(id, draft);
    return draft;
  }

  edit(id: string, { written, replaced }: Omit<Edit, 'files'>): void {
    const draft = this.draft(id);
    draft.hasWork = true;
    for (const value of written) draft.written.add(value);
    for (const value of replaced) draft.dismissed.add(value);
    this.#override([...written, ...replaced]);
  }

  hotfix({ written, replaced }: Edit): void {
    for (const value of replaced) this.#owed.delete(value);
    for (const value of written) this.#owed.add(value);
    this.#override([...written, ...replaced]);
  }

  purge(value: string): void {
    this.#owed.delete(value);
    this.#banned.add(value);
  }

  rollBack(id: string, undone: readonly Release[]): void {
    const draft = this.draft(id);
    draft.isRollBack = true;
    for (const { gained, displaced, upstreamBefore, upstream } of undone) {
      for (const value of gained) draft.dismissed.add(value);
      for (const value of displaced) draft.written.add(value);
      if (upstreamBefore !== undefined && upstreamBefore !== upstream) draft.upstreams.add(upstreamBefore);
    }
    const later = this.releases.slice(this.releases.indexOf(undone[0] as Release)).filter((it) => !undone.includes(it));
    this.#isMixed ||= draft.upstreams.size > 0 && later.some((it) => it.upstreamBefore !== it.upstream);
  }

  discard(id: string): void {
    const draft = this.draft(id);
    for (const value of draft.isRollBack ? [] : draft.written) this.#banned.add(value);
    this.drafts.delete(id);
  }

  /** The latest release was deleted while the branch held just that. */
  withdraw({ gained, displaced, upstreamBefore }: Release): void {
    this.#owed = new Set([...this.#owed, ...displaced].filter((value) => !gained.includes(value)));
    this.upstream = upstreamBefore;
  }

  remove(): void {
    this.#owed.clear();
    this.#banned.clear();
    this.releases = [];
    this.upstream = undefined;
  }

  /** Takes in an approval, and tells what is wrong with its result. */
  approve(id: string, deployed: Deployed): string[] {
    const { written, dismissed, upstreams } = this.draft(id);
    const present = new Set(valuesIn(deployed.output));
    const before = this.#owed;
    this.#owed = new Set([...before, ...written].filter((value) => present.has(value) || !dismissed.has(value)));
    const { upstream: upstreamBefore } = this;
    const { upstream } = deployed;
    const gained = [...this.#owed].filter((value) => !before.has(value));
    const displaced = [...before].filter((value) => !this.#owed.has(value));
    this.releases.push({ id, gained, displaced, upstreamBefore, upstream });
    this.drafts.delete(id);
    this.upstream = upstream;
    const isAsked = upstreamBefore === undefined || upstream === upstreamBefore || upstreams.has(upstream);
    return [
      ...(isAsked ? [] : [`Nobody asked to move from v${upstreamBefore} to v${upstream}.`]),
      ...this.faultsOf(deployed),
    ];
  }

  faultsOf({ output, upstream }: Deployed): string[] {
    const present = new Set(valuesIn(output));
    const fromBlueprint = Object.values((!this.#isMixed && this.blueprints[upstream - 1]?.values) || {});
    const inherited = fromBlueprint.filter((value) => !this.#overridden.has(this.values.fieldOf(value)));
    const describe = (value: string): string => `${value} (${this.values.fieldOf(value) ?? 'a file'})`;
    return [
      ...[...this.#owed]
        .filter((value) => !present.has(value))
        .map((value) => `The site's ${describe(value)} is lost.`),
      ...inherited.filter((value) => !present.has(value)).map((value) => `The blueprint's ${describe(value)} is lost.`),
      ...[...this.#banned].filter((value) => present.has(value)).map((value) => `${describe(value)} has come back.`),
    ];
  }

  #override(values: readonly string[]): void {
    for (const value of values) this.#overridden.add(this.values.fieldOf(value));
  }
}
