import type * as api from '@veranda/api';
import type { AnswerOf, BodyOf, ObjectPlan, PlannedTarget, Routes } from '@veranda/api';
import { endsOf, repositoryOf } from '@veranda/workflow';
import type { Backend } from '../backend';
import { auditActions, type WriteKey } from './actions';
import type { NewActivity } from './activity-log';

export interface Write {
  readonly route: keyof Routes;
  readonly params: Record<string, unknown>;
  readonly body: unknown;
}

export type Description = Omit<NewActivity, 'by'>;
type Describe = (answer: unknown) => Description[] | Promise<Description[]>;
type Sources = Pick<Backend, 'catalog' | 'porches' | 'fleet' | 'variants' | 'waivers'>;

/** What some answers of writes have. */
interface Answer {
  readonly id?: string;
  readonly name?: string;
  readonly title?: string;
  readonly pullRequest?: api.PullRequest | null;
}

const MOST_RISKS = 10;
const VERBS = { create: 'Create', change: 'Change', delete: 'Delete', orphan: 'Delete' };
const EFFECTS = {
  create: 'Asks for the package',
  change: 'Changes the package',
  delete: 'Deletes the package',
  orphan: 'Leaves the package',
};

/** Call it before the write, which may delete what tells where it belongs, and the result with the write's answer. */
export async function describeWrite(sources: Sources, { route, params, body }: Write): Promise<Describe> {
  const action = auditActions[route as WriteKey];
  if (!action) return () => [];
  if (route === 'POST /objects') return describeObjects(sources, body as BodyOf<'POST /objects'>);
  if (route === 'POST /clusters/:name/sources') return describeCopy(sources, action, String(params.name));
  const waiver = route === 'DELETE /waivers/:id' ? await sources.waivers.find(String(params.id)) : undefined;
  const id = waiver?.revision ?? (route.includes(' /revisions/') ? String(params.id) : undefined);
  const siteOf = (revision: string): string | undefined => {
    const found = sources.catalog.findRevision(revision);
    return found && sources.fleet.ownerOf(found);
  };
  const siteBefore = id && siteOf(id);
  return (given) => {
    const answer = (given ?? {}) as Answer;
    const revision = id ?? (route === 'POST /revisions' ? answer.id : undefined);
    if (revision) {
      const site = siteBefore ?? siteOf(revision);
      const message = [
        route.startsWith('POST /revisions/:id/approve') &&
          acknowledgementIn(body as BodyOf<'POST /revisions/:id/approve'>),
        answer.pullRequest?.approvedBy && 'It waits for its pull request',
      ]
        .filter(Boolean)
        .join('. ');
      const said = message && { outcome: { state: 'done', message } as const };
      return [{ action, subject: revision, repository: repositoryOf(revision), revision, site, ...said }];
    }
    const name = String(params.id ?? params.name ?? answer.name ?? answer.id ?? '');
    const subject = waiver?.function ?? answer.title ?? name;
    return [{ action, subject, repository: route.includes(' /repositories') ? name : null, revision: null }];
  };
}

function acknowledgementIn({ acknowledge = [] }: BodyOf<'POST /revisions/:id/approve'>): string | false {
  if (acknowledge === 'all') return 'Acknowledges any risk';
  const more = acknowledge.length > MOST_RISKS ? ` and ${acknowledge.length - MOST_RISKS} more` : '';
  return acknowledge.length > 0 && `Acknowledges ${acknowledge.slice(0, MOST_RISKS).join(', ')}${more}`;
}

/** An entry for each object, and one for each site that it reaches, which is all that a site's people may see. */
async function describeObjects(
  { variants, porches }: Sources,
  { cluster }: BodyOf<'POST /objects'>,
): Promise<Describe> {
  const porch = cluster === undefined ? undefined : await porches.get(cluster);
  const known = porch ? undefined : (await variants.desired()).objects;
  const ofSite = (target: PlannedTarget): Description =>
    porch
      ? describeTarget({ ...target, repo: porch.shownName(target.repo) }, `${cluster}:${target.variant}`)
      : describeTarget(target);
  return (answer) => {
    const { objects, targets } = answer as ObjectPlan;
    const named = new Set(targets.map(({ variant }) => `PackageVariant/${variant}`));
    const others = objects.flatMap(({ key, action }): Description[] => {
      if (action === 'keep' || named.has(key)) return [];
      const [old, registered] = [known?.get(key), /^Repository\/(.+)/.exec(key)?.[1]];
      const place =
        old?.role === 'variant'
          ? { repository: endsOf(old).downstream, site: old.name }
          : { repository: registered ?? null };
      return [{ action: VERBS[action], subject: key, revision: null, ...place }];
    });
    return [...targets.map(ofSite), ...others];
  };
}

/** Variants may already name the source that is copied. */
function describeCopy({ variants }: Sources, action: string, cluster: string): Describe {
  return async (answer) => {
    const { key } = answer as AnswerOf<'POST /clusters/:name/sources'>;
    const users = (await variants.desired()).dependants.get(key) ?? [];
    return [
      ...users.map(({ name, spec }) => describeTarget({ variant: name, ...spec.downstream, action: 'change' })),
      { action, subject: `${cluster}: ${key}`, repository: null, revision: null },
    ];
  };
}

function describeTarget({ variant, repo, package: name, action }: PlannedTarget, site = variant): Description {
  return {
    action: VERBS[action],
    subject: `PackageVariant/${variant}`,
    repository: repo,
    revision: null,
    site,
    outcome: { state: 'done', message: `${EFFECTS[action]} ${repo}/${name}` },
  };
}
