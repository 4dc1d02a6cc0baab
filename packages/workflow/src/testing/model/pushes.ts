import { readContent } from '../../catalog/content';
import { openConflicts } from '../../merging/open-merge';
import type { Colleague, DraftCommit } from './colleague';
import { addFile, deleteFile, type Edit, randomEdit, valuesIn } from './package-texts';
import type { SiteTeam } from './site';

export interface Push {
  readonly site: SiteTeam;
  /** A leak is a file that a force-push will purge. */
  readonly kind: 'hotfix' | 'leak' | 'pushToDraft';
}

/** What the colleague does with git in each round. */
export class Pushes {
  #leaks: { site: SiteTeam; value: string; path: string }[] = [];
  #firstLeak: string | undefined;
  readonly #purged: string[] = [];

  constructor(private readonly colleague: Colleague) {}

  async make(pushes: readonly Push[]): Promise<void> {
    const toDrafts = await Promise.all(pushes.filter(({ kind }) => kind === 'pushToDraft').map(editDraft));
    this.colleague.pushToDrafts(toDrafts.flat());
    const files = Object.assign({}, ...pushes.filter(({ kind }) => kind !== 'pushToDraft').map((it) => this.#edit(it)));
    if (Object.keys(files).length === 0) return;
    const commit = this.colleague.push(files);
    if (this.#leaks.length > 0) this.#firstLeak ??= commit;
  }

  purge(): void {
    if (this.#firstLeak === undefined) return;
    const files: Edit['files'] = {};
    const texts = new Map(this.#leaks.map(({ site }) => [site, { ...this.colleague.textsOf(site.name) }]));
    for (const { site, value, path } of this.#leaks.splice(0)) {
      const held = texts.get(site) ?? {};
      // The site was removed meanwhile, and its drafts may bring the file back as their own.
      if (!(path in held)) continue;
      const edit = deleteFile(held, path);
      Object.assign(held, edit.files);
      Object.assign(files, inFolder(site, edit));
      site.options.ledger.purge(value);
      site.note('force-push', value);
    }
    this.colleague.purge(this.#firstLeak, files);
    this.#purged.push(this.#firstLeak);
    this.#firstLeak = undefined;
  }

  isPurgeUndone(): boolean {
    return this.#purged.some((commit) => this.colleague.holds(commit));
  }

  #edit({ site, kind }: Push): Edit['files'] {
    const { dice, values, ledger } = site.options;
    const texts = this.colleague.textsOf(site.name);
    if (!texts) return {};
    const edit = kind === 'leak' ? addFile(texts, values.next(), kind) : randomEdit(dice, values, texts, 'nothing');
    const [[path = ''], [value = '']] = [Object.keys(edit.files), edit.written];
    if (kind === 'leak') this.#leaks.push({ site, value, path });
    ledger.hotfix(edit);
    site.note(kind, `${path}: ${edit.replaced} to ${edit.written}`);
    return inFolder(site, edit);
  }
}

async function editDraft({ site }: Push): Promise<DraftCommit[]> {
  const { veranda, dice, values, ledger } = site.options;
  const draft = dice.pick(site.open);
  if (!draft) return [];
  const edit = randomEdit(dice, values, await veranda.texts(draft), 'nothing');
  const outside = dice.chance(0.3) ? { [`notes/${site.name}.md`]: values.next() } : undefined;
  // Where a value waits in a conflict with the pipeline, the file shows the pipeline's. Writing there replaces both.
  const field = values.fieldOf(edit.written[0] ?? '');
  const waiting = (await readContent(draft)).merges
    .flatMap(openConflicts)
    .flatMap(({ overwrite, sides }) => (overwrite ? valuesIn(sides[overwrite.side].text) : []))
    .filter((value) => field !== undefined && values.fieldOf(value) === field);
  ledger.edit(draft.id, { ...edit, replaced: [...edit.replaced, ...waiting] });
  ledger.draft(draft.id).hasOutsideChange ||= outside !== undefined;
  site.note(
    'push to draft',
    `${draft.id} ${Object.keys({ ...edit.files, ...outside })}: ${edit.replaced} to ${edit.written}`,
  );
  return [{ branch: draft.stored.lock.ref, files: { ...inFolder(site, edit), ...outside } }];
}

function inFolder({ name }: SiteTeam, { files }: Edit): Edit['files'] {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]));
}
