import {
  type AnswerOf,
  ApiError,
  type BodyOf,
  type Connection,
  call,
  type RequestOf,
  type Revision,
  type Risk,
  type Route,
  type Routes,
  send,
  topics,
} from '@veranda/api';
import { bareRepository } from '@veranda/testing';

const ROUTES: Record<string, Route> = Object.assign({}, ...Object.values(topics));

type Source = BodyOf<'POST /revisions'>['source'];
type Step = 'propose' | 'approve' | 'reject' | 'catch-up' | 'propose-deletion' | 'approve-deletion' | 'reject-deletion';
type Texts = Record<string, string | null>;

/** The HTTP API as a script would use it. Every answer is checked against the contract. */
export class Client {
  protected readonly connection: Connection;

  constructor(server: string, token?: string) {
    this.connection = { server, headers: token ? { Authorization: `Bearer ${token}` } : {} };
  }

  async call<Key extends keyof Routes>(key: Key, request = {} as RequestOf<Key>): Promise<AnswerOf<Key>> {
    const answer = await call(key, request, this.connection);
    const schema = ROUTES[key]?.answer;
    return (typeof schema === 'object' ? schema.parse(answer) : answer) as AnswerOf<Key>;
  }

  /** For a download, a stream, or a refusal that a test wants to read. */
  send<Key extends keyof Routes>(key: Key, request = {} as RequestOf<Key>): Promise<Response> {
    return send(key, request, this.connection);
  }

  /** Registers `url`, by default a new empty repository, and returns it. */
  async register(
    name: string,
    { url = bareRepository(), ...rest }: Partial<BodyOf<'POST /repositories'>> = {},
  ): Promise<string> {
    await this.call('POST /repositories', { body: { ...rest, name, url } });
    return url;
  }

  revision(id: string): Promise<Revision> {
    return this.call('GET /revisions/:id', { params: { id } });
  }

  /** `name` is `repository/package/workspace`. */
  create(name: string, source: Source = { type: 'init' }): Promise<Revision> {
    const [repository = '', ...rest] = name.split('/');
    return this.call('POST /revisions', {
      body: { repository, package: rest.slice(0, -1).join('/'), workspace: rest.at(-1) ?? '', source },
    });
  }

  async files({ id }: Pick<Revision, 'id'>): Promise<Record<string, string>> {
    return (await this.call('GET /revisions/:id/files', { params: { id } })).files;
  }

  save(
    { id, version }: Revision,
    files: Texts,
    more: Partial<BodyOf<'PATCH /revisions/:id/files'>> = {},
  ): Promise<Revision> {
    return this.call('PATCH /revisions/:id/files', { params: { id }, body: { version, files, ...more } });
  }

  /** Saves the draft with the first `old` in a file replaced. */
  async replace(draft: Revision, path: string, old: string, replacement: string): Promise<Revision> {
    const text = (await this.files(draft))[path];
    if (!text?.includes(old)) throw new Error(`${path} lacks "${old}":\n${text}`);
    return this.save(draft, { [path]: text.replace(old, replacement) });
  }

  /** Approving acknowledges the risks that the server names. */
  step(step: Step, { id, version }: Revision, message?: string): Promise<Revision> {
    const [params, body] = [{ id }, { version, ...(message && { message }) }];
    return this.call(`POST /revisions/:id/${step}`, { params, body }).catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.document.code !== 'unacknowledged-risks') throw error;
      const acknowledge = (error.document.risks as Risk[]).map((risk) => risk.id);
      return this.call(`POST /revisions/:id/${step === 'approve' ? step : 'approve-deletion'}`, {
        params,
        body: { ...body, acknowledge },
      });
    });
  }

  /** Saves `files`, if any, then proposes and approves. */
  async publish(draft: Revision, files?: Texts): Promise<Revision> {
    return this.step('approve', await this.step('propose', files ? await this.save(draft, files) : draft));
  }

  conflicts({ id }: Pick<Revision, 'id'>): Promise<AnswerOf<'GET /revisions/:id/conflicts'>> {
    return this.call('GET /revisions/:id/conflicts', { params: { id } });
  }

  resolve(
    { id, version }: Revision,
    ...resolutions: BodyOf<'POST /revisions/:id/resolutions'>['resolutions']
  ): Promise<Revision> {
    return this.call('POST /revisions/:id/resolutions', { params: { id }, body: { version, resolutions } });
  }
}
