import { hasCode, VerandaError } from '@veranda/krm';
import type { Conflict } from '@veranda/merge';
import type { Actor } from '@veranda/store';
import { readContent } from '../../catalog/content';
import type { Revision } from '../../catalog/revision';
import { hasConflictGate } from '../../files/conflict-gate';
import { openConflicts } from '../../merging/open-merge';
import { saveEdits } from '../../revisions/drafts/save-edits';
import { catchUp } from '../../revisions/merges/catch-up';
import { resolveConflicts } from '../../revisions/merges/resolve';
import { upgradeDraft } from '../../revisions/merges/upgrade';
import { approve, discard, propose, proposeDeletion, reject, setAside } from '../../revisions/review/lifecycle';
import { rollBack, undoRevision } from '../../rollouts/roll-back/roll-back';
import { approveDeletion } from '../../variants/approve-deletion';
import { APPROVER, AUTHOR, type Harness, intentOf } from '../harness';
import type { Dice } from './dice';
import type { Release, SiteLedger } from './ledger';
import { randomEdit, type Values, valuesIn } from './package-texts';

export interface SiteOptions {
  readonly veranda: Harness;
  readonly name: string;
  readonly isVariant: boolean;
  /** The revisions of its blueprint, oldest first. */
  readonly upstreams: readonly Revision[];
  readonly dice: Dice;
  readonly values: Values;
  readonly ledger: SiteLedger;
  readonly count: (event: string) => void;
}

const SECOND_AUTHOR: Actor = { name: 'Network team', email: 'network@example.com' };
const MOST_TURNS = 30;

/** Refusals that write nothing, and that a person would take as an answer. Any other error is a fault. */
const REFUSALS = [
  'stale-version',
  'stale-draft',
  'wrong-lifecycle',
  'no-such-revision',
  'no-such-version',
  'open-conflicts',
  'nothing-to-undo',
  'not-on-branch',
  'outside-changes',
  'purged',
  'upgraded-since',
];

/** One sequence: what people do to one site through Veranda. Each step also tells the ledger what they meant. */
export class SiteTeam {
  /** For the report of a fault. */
  readonly steps: string[] = [];
  /** The proposal that was approved in this round. */
  approved: string | undefined;
  /** The blueprint revision that its variant was last asked to hold. */
  wanted = 1;
  #drafts = 0;

  constructor(readonly options: SiteOptions) {}

  get name(): string {
    return this.options.name;
  }

  get revisions(): readonly Revision[] {
    return this.options.veranda.deps.catalog.find('sites')?.packages.get(this.name) ?? [];
  }

  get open(): Revision[] {
    return this.revisions.filter(({ isPublished }) => !isPublished).sort((a, b) => a.id.localeCompare(b.id));
  }

  get branch(): Revision | undefined {
    return this.revisions.find(({ stored }) => stored.onBranch);
  }

  note(event: string, detail = ''): void {
    this.options.count(event);
    this.steps.push(`${event} ${detail}`);
  }

  async attempt(step: () => Promise<unknown>): Promise<void> {
    await step().catch((error: unknown) => {
      if (!(error instanceof VerandaError && REFUSALS.includes(error.code))) throw error;
      this.note('refused', error.message);
    });
  }

  async clone(): Promise<void> {
    const { veranda, upstreams, ledger } = this.options;
    const draft = await veranda.create(this.#newName(), { type: 'clone', from: upstreams[0]?.id ?? '' });
    ledger.draft(draft.id).upstreams.add(1);
    this.note('clone', draft.id);
  }

  async copy(): Promise<Revision | undefined> {
    const from = this.#anyPublished();
    const draft = from && (await this.options.veranda.create(this.#newName(), { type: 'copy', from: from.id }));
    if (draft) this.note('copy', `${from.label} to ${draft.id}`);
    return draft;
  }

  /** With several authors, all start from the same version. */
  async edit(...authors: Actor[]): Promise<void> {
    const { veranda, dice, values, ledger } = this.options;
    const draft = this.#anyOpen('Draft') ?? (await this.copy());
    if (!draft) return;
    const texts = await veranda.texts(draft);
    for (const author of authors) {
      const edit = randomEdit(dice, values, texts, 'setters');
      await saveEdits(veranda.deps, { ...intentOf(draft, author), files: edit.files, keepConflicts: true });
      ledger.edit(draft.id, edit);
      this.note('save', `${draft.id} ${Object.keys(edit.files)}: ${edit.replaced} to ${edit.written}`);
    }
  }

  editTogether(): Promise<void> {
    return this.edit(AUTHOR, SECOND_AUTHOR);
  }

  async upgrade(): Promise<void> {
    const { veranda, dice, upstreams, ledger } = this.options;
    const [to, from] = [dice.pick(upstreams), this.#anyPublished()];
    const inPlace = dice.chance(0.3) ? this.#anyOpen('Draft') : undefined;
    if (!to || !from) return;
    const draft = inPlace
      ? await upgradeDraft(veranda.deps, intentOf(inPlace), { to: to.id })
      : await veranda.create(this.#newName(), { type: 'upgrade', from: from.id, to: to.id });
    ledger.draft(draft.id).upstreams.add(to.stored.revision);
    this.note('upgrade', `${(inPlace ?? from).label} to ${to.label} in ${draft.id}`);
  }

  async rollBack(): Promise<void> {
    const { veranda, dice, ledger } = this.options;
    const named = dice.pick(ledger.releases);
    if (!named || !this.branch) return;
    const undoesOne = dice.chance(0.5);
    const draft = await (undoesOne ? undoRevision : rollBack)(veranda.deps, { id: named.id, actor: AUTHOR });
    this.rolledBack(draft.id, undoesOne ? [named] : ledger.releases.slice(ledger.releases.indexOf(named) + 1));
  }

  rolledBack(id: string, undone: readonly Release[]): void {
    const { ledger } = this.options;
    // An earlier try that nobody worked on may have been replaced under its name.
    if (!ledger.drafts.get(id)?.hasWork) {
      ledger.drafts.delete(id);
      ledger.rollBack(id, undone);
    }
    this.note('roll back', `${undone.map((release) => release.id)} in ${id}`);
  }

  async reject(): Promise<void> {
    const proposal = this.#anyOpen('Proposed');
    if (!proposal) return;
    await reject(this.options.veranda.deps, intentOf(proposal, APPROVER));
    this.note('reject', proposal.id);
  }

  async discard(): Promise<void> {
    const draft = this.#anyOpen();
    if (!draft) return;
    await discard(this.options.veranda.deps, intentOf(draft));
    this.options.ledger.discard(draft.id);
    this.note('discard', draft.id);
  }

  async deleteLatest(): Promise<void> {
    const { veranda, ledger } = this.options;
    const release = ledger.releases.at(-1);
    if (!release || ledger.releases.length < 2) return;
    const { wasDeployed } = await this.#delete(await veranda.revision(release.id));
    ledger.releases.pop();
    if (wasDeployed) ledger.withdraw(release);
    this.note('delete', `${release.id}${wasDeployed ? ', which the branch held' : ''}`);
  }

  async remove(): Promise<void> {
    const { branch } = this;
    if (!branch) return;
    const { ledger } = this.options;
    await this.#delete(branch);
    ledger.remove();
    // The plan of a removal names the variant's draft as going with it.
    for (const id of ledger.drafts.keys()) if (id.includes('packagevariant')) ledger.drafts.delete(id);
    this.note('remove');
  }

  /** Takes a draft as far as `goal`, doing whatever its page asks for on the way. */
  async advance(goal: 'Proposed' | 'Published'): Promise<void> {
    const { veranda, ledger } = this.options;
    const { deps } = veranda;
    const id = this.#anyOpen()?.id;
    for (let turn = 0; id !== undefined && turn < MOST_TURNS; turn++) {
      const revision = await veranda.revision(id);
      const { repository, stored } = revision;
      if (stored.lifecycle === goal) return;
      const intent = intentOf(revision);
      const merge = (await readContent(revision)).merges.at(-1);
      const [conflict] = merge ? openConflicts(merge) : [];
      if (conflict) await this.#resolve(revision, conflict);
      else if ((await repository.store.outsideChanges(stored)).length > 0) await this.#setAside(revision);
      else if ((await repository.store.baseline(stored)).stale) {
        await this.#unlessMoreIsAsked(revision, catchUp(deps, intent));
        this.note('catch up', id);
      } else if (stored.lifecycle === 'Draft') await this.#unlessMoreIsAsked(revision, propose(deps, intent));
      else {
        if (
          !(await this.#unlessMoreIsAsked(
            revision,
            approve(deps, { ...intentOf(revision, APPROVER), acknowledge: 'all' }),
          ))
        )
          continue;
        if (ledger.draft(id).hasOutsideChange) throw new Error('A change outside the package was dropped.');
        this.approved = id;
        this.note('approve', id);
      }
    }
    if (id !== undefined) throw new Error(`${id} is still not ${goal} after ${MOST_TURNS} steps.`);
  }

  /** A step may be the first to see a push with git, which then needs catching up, setting aside or a choice. */
  #unlessMoreIsAsked<T>({ id }: Revision, step: Promise<T>): Promise<T | undefined> {
    return step.catch(async (error: unknown) => {
      if (!hasCode(error, 'blocked')) throw error;
      const { repository, stored, kptfile } = await this.options.veranda.revision(id);
      const [{ stale }, outside] = [
        await repository.store.baseline(stored),
        await repository.store.outsideChanges(stored),
      ];
      if (!stale && outside.length === 0 && !hasConflictGate(kptfile)) throw error;
      return undefined;
    });
  }

  async #setAside(draft: Revision): Promise<void> {
    await setAside(this.options.veranda.deps, intentOf(draft));
    this.options.ledger.draft(draft.id).hasOutsideChange = false;
    this.note('set aside', draft.id);
  }

  async #resolve(draft: Revision, conflict: Conflict): Promise<void> {
    const { veranda, dice, ledger } = this.options;
    const choose = async (take: 'local' | 'upstream'): Promise<void> => {
      await resolveConflicts(veranda.deps, intentOf(draft), [{ id: conflict.id, take }]);
      const [won, lost] = [take, take === 'local' ? 'upstream' : 'local'] as const;
      const kept = valuesIn(conflict.sides[won].text);
      const replaced = valuesIn(conflict.sides[lost].text).filter((value) => !kept.includes(value));
      ledger.edit(draft.id, { written: [], replaced });
      const sides = `${valuesIn(conflict.sides.local.text)} or ${valuesIn(conflict.sides.upstream.text)}`;
      this.note(
        `resolve ${conflict.kind}`,
        `${conflict.file} ${JSON.stringify(conflict.path)}: ${sides}, take ${take}`,
      );
    };
    const [first, second] = dice.chance(0.5) ? (['local', 'upstream'] as const) : (['upstream', 'local'] as const);
    await choose(first).catch((error: unknown) => {
      if (!hasCode(error, 'edited-since') && !hasCode(error, 'cannot-keep')) throw error;
      return choose(second);
    });
  }

  async #delete(revision: Revision): Promise<{ wasDeployed: boolean }> {
    const { veranda } = this.options;
    const doomed = await proposeDeletion(veranda.deps, intentOf(revision));
    // That write has read the remote, so the branch is known as it is.
    const deployed = JSON.stringify(this.branch && (await veranda.texts(this.branch)));
    const wasDeployed = deployed === JSON.stringify(await veranda.texts(doomed));
    await approveDeletion(veranda.deps, { ...intentOf(doomed, APPROVER), acknowledge: 'all' });
    return { wasDeployed };
  }

  #anyOpen(lifecycle?: 'Draft' | 'Proposed'): Revision | undefined {
    return this.options.dice.pick(
      this.open.filter(({ stored }) => stored.lifecycle === (lifecycle ?? stored.lifecycle)),
    );
  }

  #anyPublished(): Revision | undefined {
    return this.branch && this.options.dice.pick(this.revisions.filter(({ isPublished }) => isPublished));
  }

  #newName(): string {
    return `sites/${this.name}/draft-${++this.#drafts}`;
  }
}
