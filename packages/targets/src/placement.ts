import { identityOf } from '@veranda/krm';
import type { Deployment, Target } from './target';

/** Where a target stands in a grid. It is read from names, so it may only suggest things. */
export interface Placement {
  readonly application: string;
  /** Empty if the names tell none. */
  readonly environment: string;
  readonly cluster: string;
}

/** In the order in which a change passes through them. */
const STAGES = [
  'sandbox|demo',
  'dev|devel|development',
  'test|testing|int|integration',
  'qa|uat',
  'stg|stage|staging',
  'preprod',
  'canary',
  'prd|prod|production',
];
const wordOf = (words: string): RegExp => new RegExp(`^(${words})(?![a-z])`, 'i');
const ENVIRONMENT = wordOf(STAGES.join('|'));
const BY_RANK = STAGES.map(wordOf);
/** A folder whose children are environments or clusters. */
const HOLDER = /^(overlays?|envs?|environments|clusters|sites|rings|regions|stages)$/i;
/** Such a first folder says nothing of what is in it. */
const GENERIC = /^(apps|applications|components|charts|deploy|manifests|services|packages)\/(?=.)/;

export function placementOf(target: Target, deployments: readonly Deployment[] = []): Placement {
  const { kind, declaration, valuesFile, path } = target;
  const clusters = [...new Set(deployments.map(({ cluster }) => cluster))];
  if (declaration) {
    const [{ name }, outer] = [identityOf(declaration.object), placeInPath(declaration.by.path)];
    const own = target.inputs.length > 0 && kind !== 'flux-helm-release' ? placeInPath(path) : undefined;
    const environment =
      own?.environment ||
      outer.environment ||
      ([name, ...clusters].flatMap((it) => it.split('-')).find((word) => ENVIRONMENT.test(word)) ?? '');
    return { application: own?.application || name, environment, cluster: clusters[0] || outer.cluster };
  }
  const place = placeInPath(path);
  const variant = valuesFile?.replace(/^values[-._/]|([-._]values)?\.ya?ml$/g, '');
  const cluster = clusters.length === 1 ? (clusters[0] as string) : (variant ?? place.cluster);
  return { application: place.application || '.', environment: variant ?? place.environment, cluster };
}

/** Higher towards production. Undefined for a name that does not tell. */
export function rankOfEnvironment(environment: string): number | undefined {
  const rank = BY_RANK.findIndex((word) => word.test(environment));
  return rank < 0 ? undefined : rank;
}

export function placeInPath(path: string): Placement {
  const names = path.split('/');
  const at = names.findIndex((name, index) => ENVIRONMENT.test(name) || HOLDER.test(names[index - 1] ?? ''));
  if (at < 0) return { application: path.replace(GENERIC, ''), environment: '', cluster: '' };
  const [above, environment = '', below] = [names.slice(0, at), names[at], names.slice(at + 1)];
  const outer = above
    .filter((name) => !HOLDER.test(name))
    .join('/')
    .replace(GENERIC, '');
  // In `envs/prod/web` and `apps/prod/web` the application comes last, and in `web/prod/eu` the cluster does.
  const isLast = below.length > 0 && (outer === '' || (GENERIC.test(`${outer}/x`) && !outer.includes('/')));
  return isLast
    ? { application: below.join('/'), environment, cluster: environment }
    : { application: outer || above.join('/'), environment, cluster: below.at(-1) ?? environment };
}

/** Whether what leaves one place and turns up in another seems to stay in its cluster. */
export function staysInCluster(from: Placement, to: Placement): boolean {
  const [left, reached] = [from, to].map(({ environment }) =>
    ENVIRONMENT.exec(environment)?.[0].slice(0, 3).toLowerCase(),
  );
  if (left && reached && left !== reached) return false;
  const isStage = ({ cluster }: Placement): boolean => /^[a-z]+$/i.test(cluster) && ENVIRONMENT.test(cluster);
  return from.cluster === '' || from.cluster === to.cluster || (isStage(from) && left === reached);
}

/** The words of a target's environment and cluster, which its resources often have as a prefix or a suffix. */
export function siteWordsOf(target: Target): string[] {
  const { environment, cluster } = placementOf(target);
  return `${environment}-${cluster}`.split('-').filter(Boolean);
}
