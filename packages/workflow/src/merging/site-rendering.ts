import {
  annotationOf,
  editYamlFile,
  type Files,
  folderOf,
  groupBy,
  identityKey,
  identityOf,
  isKptfilePath,
  isLocalConfig,
  joinPaths,
  packageOf,
  parseYaml,
  printYaml,
  type Resource,
  readKptfile,
  readPackage,
  textOf,
  upstreamIdentityOf,
  withTexts,
  type YamlDocument,
} from '@veranda/krm';
import type { Renderer, RenderStatus } from '@veranda/render';

/**
 * What a version of the upstream becomes under a site's own pipeline, context and injected values, so that whatever
 * else differs in the site's package is a hand edit. Those inputs themselves stay as the upstream has them, since
 * changing them is a hand edit too. What the pipeline generates is left out: the last render makes it again.
 */
export async function renderAsSite(
  render: Renderer,
  upstream: Files,
  site: Files,
): Promise<{ files: Files; status: RenderStatus }> {
  const isInput = inputsOf(site);
  const inSite = finderIn(site);
  const siteInputFor = (resource: Resource): Resource | undefined =>
    [inSite(upstream, resource)].find((found) => found && isInput(found));

  const inUpstream = finderIn(upstream);
  const siteOnly = readPackage(site).resources.filter((resource) => !inUpstream(site, resource));
  const configured = replaceResources(upstream, (resource) => siteInputFor(resource)?.document);
  const { files: rendered, status } = await render(withResources(configured, siteOnly));
  const inRendered = finderIn(rendered);
  const files = replaceResources(upstream, (resource) =>
    siteInputFor(resource) ? undefined : inRendered(upstream, resource)?.document,
  );
  return { files, status };
}

/** Whether a resource steers the pipeline: a Kptfile, a function config, local config or an injection point. */
function inputsOf(files: Files): (resource: Resource) => boolean {
  const configs = new Set<string>();
  for (const [path, file] of files) {
    if (!isKptfilePath(path)) continue;
    const { mutators = [], validators = [] } = readKptfile(textOf(file) ?? '').kptfile.pipeline ?? {};
    for (const { configPath } of [...mutators, ...validators])
      if (configPath) configs.add(joinPaths(folderOf(path), configPath));
  }
  return ({ file, value }) =>
    isKptfilePath(file) ||
    configs.has(file) ||
    isLocalConfig(value) ||
    annotationOf(value, 'kpt.dev/config-injection') !== undefined;
}

/** Finds, among `files`, the counterpart of a resource from another version of the package. */
function finderIn(files: Files): (from: Files, resource: Resource) => Resource | undefined {
  const keysOf = (home: Files, { file, document, value, index }: Resource): string[] => {
    if (isKptfilePath(file)) return [file];
    const identity = identityKey(upstreamIdentityOf(document));
    // JSON cannot carry the marks that survive a rename, but holds one resource.
    const byPlace = file.endsWith('.json') ? [`${file}\0${index}\0${identityOf(value).kind}`] : [];
    return [`${file}\0${identity}`, ...byPlace, `${packageOf(home, file)}/\0${identity}`];
  };
  const index = new Map(
    readPackage(files).resources.flatMap((resource) => keysOf(files, resource).map((key) => [key, resource] as const)),
  );
  return (from, resource) =>
    keysOf(from, resource)
      .map((key) => index.get(key))
      .find(Boolean);
}

function replaceResources(files: Files, replacementFor: (resource: Resource) => YamlDocument | undefined): Files {
  const replacements = new Map<string, Map<number, YamlDocument>>();
  for (const resource of readPackage(files).resources) {
    const document = replacementFor(resource);
    if (!document || document.text === resource.document.text) continue;
    replacements.set(resource.file, (replacements.get(resource.file) ?? new Map()).set(resource.index, document));
  }
  const rewrite = (path: string, documents: Map<number, YamlDocument>): string =>
    editYamlFile(textOf(files.get(path)) ?? '', (_part, index) => documents.get(index));
  return withTexts(
    files,
    [...replacements].map(([path, documents]) => [path, rewrite(path, documents)]),
  );
}

function withResources(files: Files, resources: readonly Resource[]): Files {
  const added = groupBy(resources, ({ file }) => file);
  const append = (path: string, parts: readonly Resource[]): string => {
    const text = textOf(files.get(path));
    return text ? printYaml([...parseYaml(text).parts, ...parts], parseYaml(text)) : printYaml(parts);
  };
  return withTexts(
    files,
    [...added].map(([path, parts]) => [path, append(path, parts)]),
  );
}
