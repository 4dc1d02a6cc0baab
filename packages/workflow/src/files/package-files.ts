import {
  baseNameOf,
  cloneValue,
  editKptfile,
  ensureMap,
  type Files,
  filesFromTexts,
  identityOf,
  KPTFILE,
  LOCAL_CONFIG,
  packageOf,
  type Resource,
  readPackage,
  replaceResources,
  stringifyYaml,
  textOf,
  type ValueMap,
  withIdentityMarks,
  withTexts,
} from '@veranda/krm';
import type { GitLock } from '@veranda/store';
import { editUnencrypted } from './edit-unencrypted';

const CONTEXT_FILE = 'package-context.yaml';
const CONTEXT_NAME = 'kptfile.kpt.dev';

/** Where a package is to live. */
export interface Destination {
  readonly package: string;
  readonly deployment: boolean;
}

export function newPackageFiles(destination: Destination, description: string): Files {
  const name = baseNameOf(destination.package);
  const files = filesFromTexts({
    [KPTFILE]: newKptfile(name, description),
    'README.md': `# ${name}\n${description && `\n${description}\n`}`,
    [CONTEXT_FILE]: newContext({ name: 'example' }),
  });
  return destination.deployment ? withContext(files, contextFor(destination)) : files;
}

/** What `kpt pkg get` and Porch's clone make of an upstream's files. */
export function clonedFiles(upstream: Files, lock: GitLock, destination: Destination): Files {
  const name = baseNameOf(destination.package);
  const whole = upstream.has(KPTFILE) ? upstream : withTexts(upstream, [[KPTFILE, newKptfile(name, '')]]);
  const named = withKptfile(whole, (kptfile) => {
    ensureMap(kptfile, 'metadata').name = name;
    // These said where the upstream itself came from.
    delete kptfile.upstream;
    delete kptfile.upstreamLock;
  });
  const locked = withLock(named, lock);
  return withIdentityMarks(destination.deployment ? withContext(locked, contextFor(destination)) : locked);
}

export function withKptfile(files: Files, change: (kptfile: ValueMap) => void): Files {
  const text = textOf(files.get(KPTFILE));
  return text === undefined ? files : withTexts(files, [[KPTFILE, editKptfile(text, change)]]);
}

export function withLock(files: Files, { repo, directory, ref, commit }: GitLock): Files {
  return withKptfile(files, (kptfile) => {
    const upstream = Object.assign(ensureMap(kptfile, 'upstream'), { type: 'git', git: { repo, directory, ref } });
    upstream.updateStrategy ??= 'resource-merge';
    kptfile.upstreamLock = { type: 'git', git: { repo, directory, ref, commit } };
  });
}

/** The root package's context: the ConfigMap that tells its functions what it is called. */
export function findContext(files: Files): Resource | undefined {
  return readPackage(files).resources.find(({ file, value }) => {
    const { kind, name } = identityOf(value);
    return kind === 'ConfigMap' && name === CONTEXT_NAME && packageOf(files, file) === '';
  });
}

/** Sets keys of the context and keeps the others, which Porch drops. */
export function withContext(files: Files, data: ValueMap): Files {
  const context = findContext(files);
  if (!context) return files.has(CONTEXT_FILE) ? files : withTexts(files, [[CONTEXT_FILE, newContext(data)]]);
  const value = cloneValue(context.value);
  Object.assign(ensureMap(value, 'data'), data);
  return replaceResources(files, [[context, editUnencrypted(context, value, 'setting the context')]]);
}

function contextFor({ package: path }: Destination): ValueMap {
  return { name: baseNameOf(path), 'package-path': path };
}

function localMetadata(name: string): ValueMap {
  return { name, annotations: { [LOCAL_CONFIG]: 'true' } };
}

function newKptfile(name: string, description: string): string {
  const info = description === '' ? undefined : { info: { description } };
  return stringifyYaml({ apiVersion: 'kpt.dev/v1', kind: 'Kptfile', metadata: localMetadata(name), ...info });
}

function newContext(data: ValueMap): string {
  return stringifyYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata: localMetadata(CONTEXT_NAME), data });
}
