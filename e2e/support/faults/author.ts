import { ApiError, type Revision } from '@veranda/api';
import type { Client } from '../client';
import type { Ledger } from './ledger';

type Stage = 'absent' | 'created' | 'saved' | 'proposed' | 'published';

/** What a request can meet when an earlier one, whose answer was lost, lands after all. */
const OVERTAKEN = ['stale-version', 'workspace-taken'];

/** Takes one revision from nothing to published, with a note of its own in it, and enters each answer in the ledger. */
export class Author {
  stage: Stage = 'absent';
  private revision: Revision | undefined;
  private hasLostAnswer = false;
  private readonly id: string;
  private readonly note: string;

  /** `name` is `repository/package/workspace`. `connect` chooses the server for each request. */
  constructor(
    private readonly name: string,
    private readonly ledger: Ledger,
    private readonly connect: () => Client,
  ) {
    this.id = name.replaceAll('/', '.');
    this.note = `${this.id}.txt`;
  }

  /** Goes on to a stage. It catches up with a rival who published first; any other refusal is a failure. */
  async reach(stage: Stage): Promise<Revision> {
    while (this.stage !== stage && this.stage !== 'published') {
      try {
        await this.step();
      } catch (error) {
        const { code = '', detail = '' } = error instanceof ApiError ? error.document : {};
        if (code === 'stale-draft' || (code === 'blocked' && /up to date/.test(detail))) await this.catchUp();
        else if (this.hasLostAnswer && OVERTAKEN.includes(code)) await this.findOut();
        else throw error;
      }
    }
    return this.revision as Revision;
  }

  /** Sends the next request, once. */
  async step(): Promise<void> {
    const api = this.connect();
    const revision = this.revision as Revision;
    if (this.stage === 'absent') this.enter('created', await api.create(this.name, await this.source(api)));
    else if (this.stage === 'created') this.enter('saved', await api.save(revision, { [this.note]: this.name }));
    else if (this.stage === 'saved') this.enter('proposed', await api.step('propose', revision));
    else this.enter('published', await api.step('approve', revision));
  }

  /** After a request without an answer: asks how things stand. */
  async findOut(): Promise<void> {
    const api = this.connect();
    this.hasLostAnswer = true;
    const [repository = ''] = this.name.split('/');
    await api.call('POST /repositories/:name/refresh', { params: { name: repository } });
    const { items } = await api.call('GET /revisions', { query: { repository } });
    const found = items.find(({ id }) => id === this.id);
    if (!found) return;
    if (found.lifecycle !== 'Draft') this.enter(found.lifecycle === 'Proposed' ? 'proposed' : 'published', found);
    else this.enter(this.note in (await api.files(found)) ? 'saved' : 'created', found);
  }

  private async catchUp(): Promise<void> {
    this.enter('saved', await this.connect().step('catch-up', this.revision as Revision));
  }

  private async source(api: Client): Promise<Parameters<Client['create']>[1]> {
    const [repository, name] = this.name.split('/');
    const { items } = await api.call('GET /revisions', { query: { repository, package: name } });
    const latest = items.find((it) => it.latest);
    return latest ? { type: 'copy', from: latest.id } : { type: 'init' };
  }

  private enter(stage: Stage, revision: Revision): void {
    this.stage = stage;
    this.revision = revision;
    this.ledger.enter(revision, stage === 'created' ? undefined : this.note);
  }
}
