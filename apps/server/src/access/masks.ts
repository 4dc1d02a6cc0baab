import type * as api from '@veranda/api';
import type { AnswerOf, Routes } from '@veranda/api';
import { VerandaError } from '@veranda/krm';
import {
  type FillingDeps,
  type FoundSecrets,
  latestOf,
  NO_SECRETS,
  type Revision,
  repositoryOf,
  secretsByBuilds,
  secretsOf,
  uniteSecrets,
  upstreamRevisions,
  type VariantStatus,
} from '@veranda/workflow';
import type { Backend } from '../backend';
import type { Request } from '../http/api-router';
import { maskAnswer } from './mask-answer';
import type { Access } from './roles';

type Rule<Key extends keyof Routes> = (
  answer: AnswerOf<Key>,
  masker: Masker,
  asked: Request<Key>,
) => Promise<AnswerOf<Key>>;

const each =
  <Item, Answer extends { items: Item[] }>(quoted: (item: Item) => (string | false | null | undefined)[]) =>
  async (answer: Answer, masker: Masker): Promise<Answer> => ({
    ...answer,
    items: await Promise.all(answer.items.map((item) => masker.about(quoted(item), item))),
  });

const firstSites = ({ items }: { items: { sites: api.GroupMember[] }[] }): (string | undefined)[] =>
  items.map(({ sites }) => sites[0]?.revision.id);
const FAULTS: readonly api.InboxItem['kind'][] = ['conflicts', 'failing', 'build', 'policy'];

/** The routes outside a revision that can quote one, and which revisions each may quote. */
const rules: { readonly [Key in keyof Routes]?: Rule<Key> } = {
  'GET /inbox': each(({ kind, revision }: api.InboxItem) => [FAULTS.includes(kind) && revision.id]),
  'POST /risks': each(({ revision }: AnswerOf<'POST /risks'>['items'][number]) => [revision]),
  'GET /publications': each(({ revision }: api.Publication) => [revision.id]),
  'GET /fleet': each(({ problem, open, published, wanted }: api.Site) =>
    problem === null ? [] : [open?.id, published?.id, wanted?.id],
  ),
  'GET /fleet/conflicts': each(({ sites }: api.ConflictGroup) => [sites[0]?.revision.id]),
  // A group is told from the usual one, so it quotes that one's first site too.
  'GET /fleet/changes': (answer, masker) => masker.about(firstSites(answer), answer),
  'GET /drafts/conflicts': each(({ sites }: api.ConflictGroup) => [sites[0]?.revision.id]),
  'GET /drafts/changes': (answer, masker) => masker.about(firstSites(answer), answer),
  'GET /jobs/:id': async (job, masker) => ({
    ...job,
    items: await Promise.all(
      job.items.map((item) =>
        masker.about(item.state === 'failed' ? [item.revision, ...masker.ofVariant(item.variant)] : [], item),
      ),
    ),
  }),
  'GET /rollouts/:id': async (rollout, masker) => {
    // A check or a cluster may quote what it has refused.
    const masked = (site: api.RolloutSite): Promise<api.RolloutSite> =>
      masker.about(site.message && site.state !== 'healthy' ? [site.id] : [], site);
    const stages = rollout.stages.map(async (it) => ({ ...it, sites: await Promise.all(it.sites.map(masked)) }));
    return { ...rollout, stages: await Promise.all(stages) };
  },
  'GET /activity': each(({ outcome, revision, repository }: api.Activity) =>
    outcome?.state === 'failed' ? [revision ?? repository] : [],
  ),
  'GET /variants': each(({ ready, target, wanted }: api.Variant) =>
    ready.status === 'False' ? [target?.id, wanted?.id] : [],
  ),
  'GET /variants/:name': (variant, masker) => masker.withYaml(masker.variantsNamed([variant.name]), variant),
  'GET /objects/:kind/:name': async (object, masker, { query }) =>
    object.role === 'repository' || object.role === 'policy'
      ? object
      : masker.withYaml(await masker.variantsUsing(object, query.cluster), object, object.role !== 'set'),
  'POST /objects/preview': (preview, masker, { body }) => masker.about(masker.ofPreview(body.variant), preview),
};

/** These mask their files themselves, or hold nothing of them. */
const UNTOUCHED: readonly (keyof Routes)[] = [
  'GET /revisions/:id',
  'GET /revisions/:id/files',
  'GET /revisions/:id/lineage',
  'GET /revisions/:id/reach',
  'GET /revisions/:id/upstream-versions',
];

interface Asked {
  readonly params: { readonly id?: string };
  readonly query?: unknown;
}

type Comparing = { readonly against?: string; readonly to?: string };

/** Takes the Secret values that a person may not see out of an answer, whichever handler made it. */
export class Masker {
  constructor(
    private readonly access: Access,
    private readonly backend: FillingDeps & Pick<Backend, 'fleet' | 'variants'>,
  ) {}

  /** Whether the request reads only revisions whose secrets the person may not see, and which they so cannot have written. */
  masksAll(key: keyof Routes, { params: { id = '' }, query = {} }: Asked): boolean {
    const built = key === 'GET /revisions/:id/targets/diff' ? [id, (query as Comparing).against ?? id] : [id];
    return key.startsWith('GET /revisions/:id') && !built.map(repositoryOf).some(this.access.seesSecrets);
  }

  async answer(key: keyof Routes, asked: Asked, answering: () => unknown): Promise<unknown> {
    if (this.access.seesAllSecrets || UNTOUCHED.includes(key)) return answering();
    const rule = rules[key] as ((answer: unknown, masker: Masker, asked: Asked) => unknown) | undefined;
    if (rule) return rule(await answering(), this, asked);
    if (!key.startsWith('GET /revisions/:id')) return answering();
    try {
      const answer = await answering();
      return answer === undefined ? answer : await this.#aboutRevision(asked, answer);
    } catch (error) {
      if (!(error instanceof VerandaError)) throw error;
      const { message, details } = await this.#aboutRevision(asked, { message: error.message, details: error.details });
      throw new VerandaError(error.kind, error.code, message, details);
    }
  }

  /** `answer` may quote these revisions. */
  async about<T>(ids: readonly (string | false | null | undefined)[], answer: T): Promise<T> {
    const named = ids.filter((id) => typeof id === 'string');
    if (named.every((id) => this.access.seesSecrets(repositoryOf(id)))) return answer;
    return this.#mask(answer, named);
  }

  /** A variant's pipeline and context, and the sources that it injects, may hold the setters that fill its Secrets. */
  async withYaml<T extends { yaml: string }>(
    variants: readonly VariantStatus[],
    answer: T,
    isShared = true,
  ): Promise<T> {
    const closed = variants.filter(({ downstream }) => !this.access.seesSecrets(downstream.repo));
    // An author of any variant has all of a source in the package, but only a part of a set.
    if (variants.length > 0 && (closed.length === 0 || (isShared && closed.length < variants.length))) return answer;
    const ids = closed.flatMap((variant) => this.#revisionsOf(variant));
    if (ids.length > 0) return this.#mask(answer, ids);
    // With no package to go by, any setter may be secret.
    const { yaml } = (await this.backend.compute(
      maskAnswer,
      { yaml: answer.yaml },
      { ...NO_SECRETS, isUnread: true },
    )) as T;
    return { ...answer, yaml };
  }

  ofVariant(name: string): string[] {
    return this.variantsNamed([name]).flatMap((variant) => this.#revisionsOf(variant));
  }

  /** It may ask for a revision that is still a draft, or not begun. */
  #revisionsOf({ target, wanted, upstream }: VariantStatus): string[] {
    const siblings = this.backend.catalog.find(upstream.repo)?.packages.get(upstream.package) ?? [];
    const likely = wanted ? [wanted] : [...siblings.filter(({ isPublished }) => !isPublished), latestOf(siblings)];
    return [target, ...likely].flatMap((revision) => revision?.id ?? []);
  }

  /** Once it has a package, that holds all that a preview shows. */
  ofPreview(name: string): string[] {
    const target = this.backend.fleet.find(name)?.target;
    return target ? [target.id] : this.ofVariant(name);
  }

  variantsNamed(names: readonly string[]): VariantStatus[] {
    return names.flatMap((name) => this.backend.fleet.find(name) ?? []);
  }

  async variantsUsing({ key, name }: api.ControlObject, cluster: string | undefined): Promise<VariantStatus[]> {
    const { fleet, variants } = this.backend;
    if (cluster !== undefined) return fleet.list().filter((it) => it.name === `${cluster}:${name}` || it.set === name);
    return this.variantsNamed((await variants.desired()).dependants.get(key)?.map((it) => it.name) ?? []);
  }

  /** An answer about one revision may also quote what that is compared with. */
  async #aboutRevision<T>({ params: { id = '' }, query = {} }: Asked, answer: T): Promise<T> {
    const { against, to } = query as Comparing;
    const { catalog } = this.backend;
    const lock = this.#find(id)?.upstreamLock;
    // A lock may lead to any folder of its remote that the person sees.
    const others =
      against === 'upstream'
        ? (lock ? catalog.repositoriesAt(lock.repo) : []).map(({ settings }) => settings.name).filter(this.access.sees)
        : [repositoryOf(against ?? id)];
    if ([repositoryOf(id), ...others].every(this.access.seesSecrets)) return answer;
    const upstream =
      lock && against === 'upstream' ? upstreamRevisions(catalog, lock).find((it) => it.isPublished)?.id : against;
    return this.#mask(answer, [id, upstream ?? id, to ?? id], query);
  }

  #find(id: string): Revision | undefined {
    return this.backend.catalog.find(repositoryOf(id))?.find(id);
  }

  /** A past change of the package `.` is in no list. */
  async #quoted(ids: readonly string[]): Promise<Revision[]> {
    const found = [...new Set(ids)].map(
      async (id) => (await this.backend.catalog.find(repositoryOf(id))?.findAlsoPast(id)) ?? [],
    );
    return (await Promise.all(found)).flat();
  }

  /** One package that cannot be read must not fail a list. */
  async #mask<T>(answer: T, ids: readonly string[], query?: unknown): Promise<T> {
    const { compute } = this.backend;
    const subjects = subjectsOf(answer, query);
    const finding = this.#quoted(ids).then(async (revisions) => {
      const built = revisions.map((revision) => secretsByBuilds(this.backend, revision, { subjects }));
      return uniteSecrets(await Promise.all([secretsOf(compute, revisions), ...built]));
    });
    const found = await finding.catch((error: unknown): FoundSecrets => {
      if (!(error instanceof VerandaError)) throw error;
      // Nothing can quote files that are refused for their size, and the message says what to fix.
      return error.kind === 'too-large' && error.code !== 'worker-limit'
        ? NO_SECRETS
        : { ...NO_SECRETS, isUnread: true };
    });
    return (await compute(maskAnswer, answer, found)) as T;
  }
}

/** The files and the targets whose content an answer may hold. A list of targets holds none. */
function subjectsOf(answer: unknown, query: unknown): string[] {
  const found = new Set<string>();
  const visit = (value: unknown, keys: readonly string[]): void => {
    if (typeof value !== 'object' || value === null) return;
    for (const [key, inner] of Object.entries(value)) {
      if (typeof inner === 'string' && keys.includes(key)) found.add(inner);
      else if (key !== 'targets') visit(inner, keys);
      // A group of an impact shows the files of its first target.
      else if (Array.isArray(inner) && typeof inner[0] === 'string') found.add(inner[0]);
    }
  };
  visit(answer, ['file', 'path', 'overlay']);
  visit(query, ['from', 'to', 'target']);
  return [...found];
}
