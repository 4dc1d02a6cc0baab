import {
  annotationOf,
  append,
  type Files,
  folderOf,
  groupBy,
  identityKey,
  identityOf,
  isKptfilePath,
  isListItem,
  isLocalConfig,
  joinPaths,
  packageOf,
  parseYaml,
  printYaml,
  type Resource,
  readKptfile,
  readPackage,
  remembered,
  replaceResources,
  sameValue,
  standalone,
  textOf,
  upstreamIdentityOf,
  withTexts,
  type YamlDocument,
} from '@veranda/krm';
import type { Renderer, RenderResult, RenderStatus } from '@veranda/render';
import { findContext } from '../files/package-files';
import { hasMutators } from './moot-conflicts';

type Choice = (resource: Resource) => boolean;

/**
 * What a version of the upstream becomes under a site's own pipeline, context and injected values, so that whatever
 * else differs in the site's package is a hand edit. The pipeline's inputs keep the upstream's values, since changing
 * them is a hand edit too. What the pipeline generates is left out: the last render makes it again.
 */
export async function renderAsSite(
  render: Renderer,
  upstream: Files,
  site: Files,
): Promise<{ files: Files; status: RenderStatus }> {
  const [isGiven, isInput] = [givenTo(site), inputsOf(site)];
  const inSite = finderIn(site);
  const isSetting = (resource: Resource | undefined): resource is Resource =>
    resource !== undefined && isInput(resource) && !isGiven(resource);
  const hasOwnSettings = readPackage(upstream).resources.some((resource) => {
    const own = inSite(upstream, resource);
    return isSetting(own) && !sameValue(own.value, resource.value);
  });
  // A pipeline may write to its inputs, as when it puts the package's name into its setters. That shows only on the
  // upstream's own, since the site's have it already.
  const [result, fromDefaults] = await Promise.all([
    render(withSites(upstream, site, isInput), { validate: false }),
    hasOwnSettings && hasMutators(site) ? render(withSites(upstream, site, isGiven), { validate: false }) : undefined,
  ]);
  const inRendered = finderIn(result.files);
  const inDefaults = fromDefaults ? finderIn(fromDefaults.files) : inRendered;
  const files = withReplacements(upstream, (resource) => {
    const own = inSite(upstream, resource);
    if (own && isGiven(own)) return undefined;
    return (isSetting(own) ? inDefaults : inRendered)(upstream, resource)?.document;
  });
  return { files, status: result.status };
}

/** The upstream under the site's inputs and with none of its added resources, so that all that is new is generated. */
export async function generateAsSite(render: Renderer, upstream: Files, site: Files): Promise<RenderResult> {
  const configs = configPathsOf(site);
  const isNeeded: Choice = ({ file }) => isKptfilePath(file) || configs.has(file);
  const isGiven = givenTo(site);
  return render(
    withSites(upstream, site, inputsOf(site), (it) => isNeeded(it) || isGiven(it)),
    { explain: true, validate: false },
  );
}

/** The upstream with the site's version of the resources that `replaces` picks, and the site's own that `adds` picks. */
function withSites(upstream: Files, site: Files, replaces: Choice, adds: Choice = () => true): Files {
  const [inSite, inUpstream] = [finderIn(site), finderIn(upstream)];
  const added = readPackage(site).resources.filter((resource) => !inUpstream(site, resource) && adds(resource));
  const replaced = withReplacements(upstream, (resource) => {
    const own = inSite(upstream, resource);
    return own && replaces(own) ? own.document : undefined;
  });
  return withResources(replaced, added);
}

/** Whether a resource is one that cloning or a variant fills in: a Kptfile, the context or an injection point. */
function givenTo(site: Files): Choice {
  const context = findContext(site);
  return ({ file, value }) =>
    isKptfilePath(file) ||
    (file === context?.file && sameValue(value, context.value)) ||
    annotationOf(value, 'kpt.dev/config-injection') !== undefined;
}

/** Whether a resource steers the pipeline: what the site is given, a function config or local config. */
function inputsOf(site: Files): Choice {
  const [isGiven, configs] = [givenTo(site), configPathsOf(site)];
  return (resource) => isGiven(resource) || configs.has(resource.file) || isLocalConfig(resource.value);
}

function configPathsOf(files: Files): Set<string> {
  const configs = new Set<string>();
  for (const [path, file] of files) {
    if (!isKptfilePath(path)) continue;
    const { mutators = [], validators = [] } = readKptfile(textOf(file) ?? '').kptfile.pipeline ?? {};
    for (const { configPath } of [...mutators, ...validators])
      if (configPath) configs.add(joinPaths(folderOf(path), configPath));
  }
  return configs;
}

/** A blueprint's documents are looked up for each of its sites. */
const upstreamKeyOf = remembered((document: YamlDocument) => identityKey(upstreamIdentityOf(document)));

/** Finds, among `files`, the counterpart of a resource from another version of the package. */
function finderIn(files: Files): (from: Files, resource: Resource) => Resource | undefined {
  const keysOf = (home: Files, { file, document, value, index }: Resource): string[] => {
    if (isKptfilePath(file)) return [file];
    const identity = upstreamKeyOf(document);
    // JSON cannot carry the marks that survive a rename, but holds one resource, or one List.
    const place = isListItem(document) ? [...document.at, identityOf(value).name] : index;
    const byPlace = file.endsWith('.json') ? [`${file}\0${place}\0${identityOf(value).kind}`] : [];
    return [`${file}\0${identity}`, ...byPlace, `${packageOf(home, file)}/\0${identity}`];
  };
  const index = new Map<string, Resource[]>();
  for (const resource of readPackage(files).resources) {
    for (const key of keysOf(files, resource)) append(index, key, resource);
  }
  // Resources that share a `generateName` share their keys too, and are told apart by their order.
  const rankOf = (home: Files, resource: Resource, key: string): number =>
    identityOf(resource.value).generateName
      ? readPackage(home)
          .resources.filter((other) => keysOf(home, other).includes(key))
          .findIndex(
            ({ file, index, document }) =>
              file === resource.file &&
              index === resource.index &&
              document.root?.start === resource.document.root?.start,
          )
      : -1;
  return (from, resource) =>
    keysOf(from, resource)
      .map((key) => index.get(key)?.at(rankOf(from, resource, key)))
      .find(Boolean);
}

function withReplacements(files: Files, replacementFor: (resource: Resource) => YamlDocument | undefined): Files {
  const replacements = readPackage(files).resources.flatMap((resource) => {
    const document = replacementFor(resource);
    return document && document.root !== resource.document.root ? [[resource, document] as const] : [];
  });
  return replaceResources(files, replacements);
}

function withResources(files: Files, resources: readonly Resource[]): Files {
  const added = groupBy(resources, ({ file }) => file);
  const extended = (path: string, own: readonly Resource[]): string => {
    const parts = own.map(({ separator, document }) => ({ separator, document: standalone(document) }));
    const text = textOf(files.get(path));
    return text ? printYaml([...parseYaml(text).parts, ...parts], parseYaml(text)) : printYaml(parts);
  };
  return withTexts(
    files,
    [...added].map(([path, parts]) => [path, extended(path, parts)]),
  );
}
