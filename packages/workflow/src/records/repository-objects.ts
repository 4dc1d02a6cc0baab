import {
  cloneValue,
  editResource,
  ensureMap,
  type Files,
  formatProblem,
  identityOf,
  joinPaths,
  parseDocument,
  positionOf,
  type Resource,
  readPackage,
  replaceResources,
  stringAt,
  stringifyYaml,
  type ValueMap,
  VerandaError,
  valueAt,
} from '@veranda/krm';
import { withDocuments } from './documents';

export const PUBLISH_MODES = ['push', 'pull-request'] as const;
export type PublishMode = (typeof PUBLISH_MODES)[number];

export interface RepositorySettings {
  readonly name: string;
  readonly url: string;
  readonly branch: string;
  /** Without outer slashes; empty for the root. */
  readonly directory: string;
  readonly deployment: boolean;
  readonly description: string;
  readonly labels: Readonly<Record<string, string>>;
  /** The name in `secretRef`: a credential of the server, or for Porch a Secret. */
  readonly credential?: string | undefined;
  /** Without it, the git host's rules for the branch decide. */
  readonly publish?: PublishMode | undefined;
  /** Whether other people's pull requests get a comment and a status. */
  readonly postsOnPullRequests?: boolean | undefined;
}

export const API_GROUP = 'config.porch.kpt.dev';
const PUBLISH = 'veranda.dev/publish';
const POSTS = 'veranda.dev/post-on-pull-requests';
export const DNS_LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;
export const NAME_RULE =
  'Use up to 63 lower-case letters, digits and hyphens, starting and ending with a letter or digit.';

/** The Repository objects in any file of the control repository. A bad one costs only itself. */
export function readRepositories(files: Files): { repositories: RepositorySettings[]; problems: string[] } {
  const reading = readPackage(files);
  const problems = reading.problems.map(formatProblem);
  const repositories = new Map<string, RepositorySettings>();
  for (const resource of reading.resources.filter(isRepository)) {
    const settings = settingsOf(resource.value);
    const fault = repositories.has(settings.name)
      ? 'Another Repository has this name.'
      : (faultOf(settings) ?? annotationFault(resource.value));
    if (fault) problems.push(`${resource.file}:${positionOf(resource, ['metadata']).line}: ${fault}`);
    else repositories.set(settings.name, settings);
  }
  return { repositories: [...repositories.values()], problems };
}

export function checkRepository(settings: RepositorySettings): void {
  const fault = faultOf(settings);
  if (fault) throw new VerandaError('invalid', 'bad-repository', fault);
}

export function withRepository(files: Files, settings: RepositorySettings): Files {
  const { name, url, branch, directory, deployment, description, labels, credential } = settings;
  const annotations = annotationsFor(settings).filter(([, value]) => value !== undefined);
  const text = stringifyYaml({
    apiVersion: `${API_GROUP}/v1alpha1`,
    kind: 'Repository',
    metadata: {
      name,
      ...(Object.keys(labels).length > 0 && { labels: { ...labels } }),
      ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) as ValueMap }),
    },
    spec: {
      ...(description && { description }),
      type: 'git',
      deployment,
      git: { repo: url, branch, directory: `/${directory}`, ...(credential && { secretRef: { name: credential } }) },
    },
  });
  return withDocuments(files, [[`repositories/${name}.yaml`, parseDocument(text)]]);
}

export function withoutRepository(files: Files, name: string): Files {
  const resource = repositoryNamed(files, name);
  return resource ? replaceResources(files, [[resource, null]]) : files;
}

export type PublishSettings = Pick<RepositorySettings, 'publish' | 'postsOnPullRequests'>;

/** Changes only the settings that `change` has a key for. */
export function withPublishing(files: Files, name: string, change: PublishSettings): Files {
  const resource = repositoryNamed(files, name);
  if (!resource) return files;
  const value = cloneValue(resource.value);
  const annotations = ensureMap(value, 'metadata', 'annotations');
  for (const [key, text] of annotationsFor({ ...settingsOf(value), ...change })) {
    if (text === undefined) delete annotations[key];
    else annotations[key] = text;
  }
  if (Object.keys(annotations).length === 0) delete ensureMap(value, 'metadata').annotations;
  return replaceResources(files, [[resource, editResource(resource.document, value)]]);
}

function annotationsFor({ publish, postsOnPullRequests }: PublishSettings): [string, string | undefined][] {
  return [
    [PUBLISH, publish],
    [POSTS, postsOnPullRequests ? 'true' : undefined],
  ];
}

/** A slip must not be taken for leave to push. */
export function annotationFault(value: ValueMap): string | undefined {
  const isMisspelt = valueAt(value, ['metadata', 'annotations', PUBLISH]) !== settingsOf(value).publish;
  return isMisspelt
    ? `\`${PUBLISH}\` must be push or pull-request. Remove it to follow the git host's rules.`
    : undefined;
}

function repositoryNamed(files: Files, name: string): Resource | undefined {
  return readPackage(files).resources.find((found) => isRepository(found) && identityOf(found.value).name === name);
}

function isRepository({ value }: Resource): boolean {
  const { group, kind } = identityOf(value);
  return group === API_GROUP && kind === 'Repository';
}

export function settingsOf(value: ValueMap): RepositorySettings {
  const labels = Object.entries(valueAt(value, ['metadata', 'labels']) ?? {});
  return {
    name: identityOf(value).name,
    url: stringAt(value, 'spec', 'git', 'repo') ?? '',
    branch: stringAt(value, 'spec', 'git', 'branch') ?? 'main',
    directory: joinPaths(stringAt(value, 'spec', 'git', 'directory') ?? ''),
    credential: stringAt(value, 'spec', 'git', 'secretRef', 'name') || undefined,
    publish: PUBLISH_MODES.find((mode) => mode === stringAt(value, 'metadata', 'annotations', PUBLISH)),
    postsOnPullRequests: String(valueAt(value, ['metadata', 'annotations', POSTS])) === 'true',
    deployment: valueAt(value, ['spec', 'deployment']) === true,
    description: stringAt(value, 'spec', 'description') ?? '',
    labels: Object.fromEntries(labels.map(([key, label]) => [key, String(label)])),
  };
}

export function faultOf({ name, url, directory }: RepositorySettings): string | undefined {
  if (!DNS_LABEL.test(name)) return `"${name}" cannot name a repository. ${NAME_RULE}`;
  if (url === '') return 'This Repository has no `spec.git.repo`. Only git repositories are supported.';
  if (directory.split('/')[0] === '..') return 'The directory leaves the repository. Name a folder inside it.';
  return undefined;
}
