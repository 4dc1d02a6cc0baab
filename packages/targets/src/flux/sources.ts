import {
  baseNameOf,
  fingerprint,
  foldersAbove,
  isInside,
  joinPaths,
  listAt,
  mapAt,
  once,
  relativeTo,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import type { LazyFile } from '@veranda/store';
import picomatch from 'picomatch';
import type { Installation } from '../declared/installation';
import {
  gitPlace,
  ownPlace,
  type Place,
  pathInSource,
  reshaped,
  unknownPlace,
  type View,
  wholeRepository,
} from '../declared/places';
import { RepositoryLayout } from '../layout/layout';
import { withoutIgnored } from './source-ignore';

/** `flux bootstrap` makes this source, for the repository that holds the cluster's folder. */
const BOOTSTRAP = 'flux-system';

/** Whether a source, and all that it is made of, has turned up. */
export function hasSource(from: ValueMap, reference: Value | undefined, installation: Installation): boolean {
  return (
    stringAt(reference, 'name') === BOOTSTRAP ||
    (installation.find(from, reference) ?? artifactNamed(reference, installation)) !== undefined
  );
}

/** The files of a GitRepository or of a generated artifact. `path` is the folder that will be read. */
export async function placeOfSource(
  from: ValueMap,
  reference: Value | undefined,
  path: string,
  installation: Installation,
): Promise<Place> {
  const { index } = installation;
  const [kind, name] = [stringAt(reference, 'kind'), stringAt(reference, 'name')];
  const artifact = artifactNamed(reference, installation);
  if (artifact) return placeOfArtifact(artifact, installation);
  if (kind !== 'GitRepository') return unknownPlace(`Its source is the ${kind} ${name}, and only git is read.`);

  const source = installation.findSource(from, reference);
  if (!source && name !== BOOTSTRAP) return unknownPlace(`The GitRepository ${name} is not in this repository.`);
  const spec = mapAt(source, 'spec');
  if (listAt(spec, 'include').length > 0)
    return unknownPlace(`The GitRepository ${name} includes others, which are not read.`);
  const [commit, full, range, tag, branch] = ['commit', 'name', 'semver', 'tag', 'branch'].map((key) =>
    stringAt(spec, 'ref', key),
  );
  if (range && !commit && !full)
    return unknownPlace(`The GitRepository ${name} follows the tags ${range}, which are not looked up.`);
  const seemsOwn = name === BOOTSTRAP || (path !== '' && index.layout.has(path));
  const place = source
    ? gitPlace(index, { url: stringAt(spec, 'url') ?? '', ref: commit ?? full ?? tag ?? branch, seemsOwn })
    : wholeRepository(index);
  const extra = stringAt(spec, 'ignore');
  return reshaped(place, extra ?? '', (view) => withoutIgnored(view, extra, index.builder.compute));
}

interface Artifact {
  readonly generator: ValueMap;
  readonly copies: readonly Value[];
}

function artifactNamed(reference: Value | undefined, installation: Installation): Artifact | undefined {
  if (stringAt(reference, 'kind') !== 'ExternalArtifact') return undefined;
  for (const { object } of installation.all()) {
    const artifacts = object.kind === 'ArtifactGenerator' ? listAt(object, 'spec', 'artifacts') : [];
    const artifact = artifacts.find((it) => stringAt(it, 'name') === stringAt(reference, 'name'));
    if (artifact) return { generator: object, copies: listAt(artifact, 'copy') };
  }
  return undefined;
}

async function placeOfArtifact({ generator, copies }: Artifact, installation: Installation): Promise<Place> {
  const strategy = copies.map((copy) => stringAt(copy, 'strategy') ?? 'Overwrite').find((it) => it !== 'Overwrite');
  if (strategy) return unknownPlace(`Its artifact is copied with the strategy ${strategy}, which is not run.`);
  const steps = await Promise.all(
    copies.map(async (copy) => {
      const [, alias, pattern = ''] = /^@([^/]*)\/?(.*)$/s.exec(stringAt(copy, 'from') ?? '') ?? [];
      const reference = listAt(generator, 'spec', 'sources').find((it) => stringAt(it, 'alias') === alias);
      // An artifact of an artifact could lead round in a circle.
      const source = {
        ...mapAt(reference),
        kind: stringAt(reference, 'kind')?.replace('ExternalArtifact', 'artifact') ?? 'source',
      };
      return {
        copy,
        pattern,
        place: await placeOfSource(generator, source, picomatch.scan(pattern).base, installation),
      };
    }),
  );
  const assemble = async (): Promise<View> => {
    const origins = new Map<string, { view: View; path: string }>();
    for (const { copy, pattern, place } of steps) {
      const view = await place.open();
      for (const [path, to] of copied(view.layout, pattern, copy, [...origins.keys()])) origins.set(to, { view, path });
    }
    const files = new Map([...origins].map(([to, { view, path }]) => [to, view.layout.snapshot.get(path) as LazyFile]));
    return {
      layout: await RepositoryLayout.of(files, installation.index.builder.compute),
      originOf: (to) => origins.get(to)?.view.originOf(origins.get(to)?.path ?? ''),
      check: (paths) =>
        Promise.all(paths.flatMap((to) => origins.get(to) ?? []).map(({ view, path }) => view.check?.([path]))),
    };
  };
  if (steps.every(({ place }) => place.own)) return ownPlace(await assemble());
  if (steps.some(({ place }) => place.own))
    return unknownPlace('Its artifact mixes this repository with another source, which is not followed.');
  const key = fingerprint(steps.map(({ copy, place }) => [copy, place.key]));
  return { own: undefined, key, isFollowed: steps.some(({ place }) => place.isFollowed), open: once(assemble) };
}

/**
 * A file or a folder is copied as by `cp -r`. What a pattern matches keeps its whole path, unless the pattern is a folder
 * and `/**`. `earlier` holds the files that the artifact has so far.
 */
function copied(
  layout: RepositoryLayout,
  pattern: string,
  copy: Value,
  earlier: readonly string[],
): [from: string, to: string][] {
  const written = (stringAt(copy, 'to') ?? '').replace(/^@artifact/, '');
  const { base, isGlob } = picomatch.scan(pattern);
  const [from, to] = [pathInSource(base), pathInSource(written)];
  const excludes = listAt(copy, 'exclude').map((it) =>
    picomatch(String(it), { dot: true, basename: !String(it).includes('/') }),
  );
  const isExcluded = (path: string): boolean =>
    [path, ...foldersAbove(path).filter((it) => isInside(it, from))].some((it) =>
      excludes.some((names) => names(it) || (it !== from && names(relativeTo(it, from)))),
    );
  if (!isGlob && layout.snapshot.has(from)) {
    const isIntoFolder = written.endsWith('/') || earlier.some((path) => isInside(path, to));
    return isExcluded(from) ? [] : [[from, isIntoFolder ? joinPaths(to, baseNameOf(from)) : to]];
  }
  const paths = layout.below(from).filter((path) => !isExcluded(path));
  if (!isGlob || joinPaths(pattern) === joinPaths(from, '**'))
    return paths.map((path) => [path, joinPaths(to, isGlob ? '' : baseNameOf(from), relativeTo(path, from))]);
  // Here `**` is only a `*`, and a folder that matches is copied whole.
  const isMatch = picomatch(joinPaths(pattern), { dot: true, noglobstar: true, nobrace: true, noextglob: true });
  return paths
    .filter((path) => [path, ...foldersAbove(path)].some((it) => isMatch(it)))
    .map((path) => [path, joinPaths(to, path)]);
}
