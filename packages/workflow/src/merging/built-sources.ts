import {
  annotationOf,
  cloneValue,
  editResource,
  ensureMap,
  type Files,
  folderOf,
  identityOf,
  isKptfilePath,
  isKustomization,
  isKustomizationPath,
  isLocalConfig,
  isMap,
  joinPaths,
  mapAt,
  parseDocument,
  parseYaml,
  type Resource,
  readPackage,
  replaceResources,
  textOf,
  type ValueMap,
  withTexts,
  type YamlDocument,
} from '@veranda/krm';
import type { MergeTools } from './tools';

const SOURCE = 'veranda.dev/source';
const FROM_ELSEWHERE = ' (built).yaml';
/** As kustomize prints it. Its hashes are hex digits with five of them replaced. */
const HASHED_NAME = /^ {2}name: \S+(-[2456789bcdfghkmt]{10})$/m;

/** The kustomizations, and the files that they name as anything but resources, such as patches. */
export function steeringFiles(files: Files): string[] {
  const named = new Set<string>();
  for (const path of [...files.keys()].filter(isKustomizationPath)) {
    const settings = parseYaml(textOf(files.get(path)) ?? '')
      .parts.flatMap(({ document: { value } }) => (isMap(value) ? Object.entries(value) : []))
      .flatMap(([key, value]) => (key === 'resources' || key === 'bases' ? [] : [value]));
    JSON.stringify(settings, (_key, value: unknown) => {
      // A generator may name a file as `key=path`.
      if (typeof value === 'string') named.add(joinPaths(folderOf(path), value.slice(value.indexOf('=') + 1)));
      return typeof value === 'bigint' ? null : value;
    });
  }
  return [...files.keys()].filter((path) => isKustomizationPath(path) || named.has(path));
}

/**
 * The package with each resource replaced by what one overlay builds from it, and removed if that builds nothing from
 * it. So a build can be compared with its input as a render is. Undefined if it does not build. `isWhole` adds a file
 * for each resource that comes from elsewhere: a generator, a chart, or a base outside the package.
 */
export async function asBuilt(
  tools: MergeTools,
  files: Files,
  overlay: string,
  isWhole = false,
): Promise<Files | undefined> {
  const steering = new Set(steeringFiles(files));
  const sources = readPackage(files).resources.filter(
    ({ file, value }) =>
      !isKptfilePath(file) && !steering.has(file) && !isKustomization(file, value) && !isLocalConfig(value),
  );
  // Kustomize may rename a resource, so each carries its number through the build.
  const numbered = sources.map((source, number) => {
    const value = cloneValue(source.value);
    ensureMap(value, 'metadata', 'annotations')[SOURCE] = `n${number}`;
    return [source, editResource(source.document, value)] as const;
  });
  const documents = await tools.build(replaceResources(files, numbered), overlay, isWhole ? '' : SOURCE);
  if (!documents) return undefined;
  const outputs = (isWhole ? withoutHashes(documents) : documents).flatMap((text) => {
    const { value } = parseDocument(text);
    return isMap(value) ? { text, value, source: annotationOf(value, SOURCE) } : [];
  });
  const built = new Map(outputs.map(({ source, value }) => [source, value]));
  const own = replaceResources(
    files,
    sources.map((source, number) => [source, inPlaceOf(source, built.get(`n${number}`))]),
  );
  const others = outputs.filter(({ source }) => source === undefined);
  return withTexts(
    own,
    others.map(({ text, value }) => [fileFor(overlay, value), text]),
  );
}

/** A target's output, as if all of it came from elsewhere. */
export function outputAsFiles(output: string, folder: string): Files {
  const texts = withoutHashes(output.split(/^---[ \t]*\r?\n/m)).flatMap((text) => {
    const { value } = parseDocument(text);
    return isMap(value) ? [[fileFor(folder, value), text] as const] : [];
  });
  return withTexts(new Map(), texts);
}

/** Whether `asBuilt` made up this path. */
export function isFromElsewhere(path: string): boolean {
  return path.endsWith(FROM_ELSEWHERE);
}

function fileFor(overlay: string, resource: ValueMap): string {
  const { kind, namespace, name } = identityOf(resource);
  return joinPaths(overlay, [kind, namespace, name].filter(Boolean).join(' ').replaceAll('/', ' ') + FROM_ELSEWHERE);
}

/** A generated resource is the same one whatever it holds, and so is a reference to it. */
function withoutHashes(documents: readonly string[]): string[] {
  const generated = documents.filter((text) => /^kind: (ConfigMap|Secret)$/m.test(text));
  const hashes = new Set(generated.map((text) => HASHED_NAME.exec(text)?.[1]));
  return documents.map((text) => text.replace(/-\w{10}\b/g, (suffix) => (hashes.has(suffix) ? '' : suffix)));
}

/** It keeps its source's name, by which it is matched. */
function inPlaceOf(source: Resource, built: ValueMap | undefined): YamlDocument | null {
  if (!built) return null;
  const value = cloneValue(built);
  const metadata = ensureMap(value, 'metadata');
  metadata.name = mapAt(source.value, 'metadata')?.name ?? null;
  const annotations = ensureMap(metadata, 'annotations');
  delete annotations[SOURCE];
  if (Object.keys(annotations).length === 0) delete metadata.annotations;
  return editResource(source.document, value);
}
