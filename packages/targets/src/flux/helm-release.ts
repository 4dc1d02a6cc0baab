import { createHash } from 'node:crypto';
import { type Chart, type ChartAddress, VALUES_FILE } from '@veranda/helm';
import {
  baseNameOf,
  fingerprint,
  folderOf,
  getField,
  hasCode,
  identityOf,
  isEncrypted,
  isMap,
  listAt,
  mapAt,
  stringAt,
  stringifyYaml,
  type Value,
  type ValueMap,
  valueAt,
  withTexts,
} from '@veranda/krm';
import { filesIn, type Tree, treeOf } from '@veranda/kustomize';
import { withEach } from '../declared/amended';
import type { Recipe } from '../declared/declared-target';
import { type Declarer, type Deployed, dataOf, type Installation } from '../declared/installation';
import { pathInSource, type View } from '../declared/places';
import type { Repatch } from '../declared/unmatched-patches';
import { readValuesFile } from '../kinds/chart';
import type { RepositoryLayout } from '../layout/layout';
import { despite, incomplete, type Made } from '../output/output';
import { checkedValuesIn, mergeValues, parseSetValue, parseValuePath, valuesIn, withField } from '../values/values';
import { deployedByFlux, FLUX_NAMING, inheritedGaps } from './common';
import { postRendered } from './post-render';
import { hasSource, placeOfSource } from './sources';

/** Where a release's chart comes from. */
interface ChartSource extends Pick<Recipe, 'path' | 'readings' | 'spec'> {
  open(): Promise<Chart>;
}

export const fluxHelmRelease: Declarer = {
  ...FLUX_NAMING,
  group: 'helm.toolkit.fluxcd.io',
  declares: 'flux-helm-release',
  kind: 'HelmRelease',
  isReady: (object, installation) =>
    hasSource(
      object,
      mapAt(object, 'spec', 'chartRef') ?? mapAt(object, 'spec', 'chart', 'spec', 'sourceRef'),
      installation,
    ) && listAt(object, 'spec', 'valuesFrom').every((reference) => installation.find(object, reference)),

  async read(declaration, installation): Promise<Deployed[]> {
    const { object } = declaration;
    const { index } = installation;
    const spec = mapAt(object, 'spec') ?? {};
    const source = await chartSourceOf(object, installation);
    const { values, missing } = valuesOf(object, installation);
    const gaps = [...missing, ...(await inheritedGaps(declaration))];
    const skipsCrds = stringAt(spec, 'install', 'crds') === 'Skip' || valueAt(spec, ['install', 'skipCRDs']) === true;
    const skips = {
      crds: skipsCrds,
      tests: valueAt(spec, ['test', 'enable']) !== true,
      'schema-validation': valueAt(spec, ['install', 'disableSchemaValidation']) === true,
    };
    const settings = {
      name: releaseNameOf(object),
      namespace: stringAt(spec, 'targetNamespace') ?? identityOf(object).namespace,
      skips: (['crds', 'tests', 'schema-validation'] as const).filter((what) => skips[what]),
    };
    const afterwards = {
      renderers: listAt(spec, 'postRenderers')
        .map((renderer) => mapAt(renderer, 'kustomize'))
        .filter(isMap),
      metadata: mapAt(spec, 'commonMetadata') ?? null,
      skipsHooks: spec.postRenderStrategy === 'nohooks',
    };

    const make = async (repatch: Repatch): Promise<Made> => {
      const release = { ...settings, chart: await source.open(), values: [stringifyYaml(values)] };
      const made = { ...(await index.builder.kustomize.helm.render(release, source.path)), releases: [release] };
      const renderers = afterwards.renderers.map((it) => ({ ...it, patches: listAt(it, 'patches').flatMap(repatch) }));
      return withEach(made, (text) => postRendered(index.builder, text, { ...afterwards, renderers }));
    };
    const { path, readings } = source;
    return deployedByFlux(declaration, installation, {
      kind: 'flux-helm-release',
      path,
      readings,
      spec: [source.spec, settings, values, afterwards, gaps],
      patches: afterwards.renderers.flatMap((it) => listAt(it, 'patches')).filter(isMap),
      make: (repatch) => despite(gaps, make(repatch)),
    });
  },
};

function releaseNameOf(object: ValueMap): string {
  const [given, target] = ['releaseName', 'targetNamespace'].map((key) => stringAt(object, 'spec', key));
  const name = given ?? [target, identityOf(object).name].filter(Boolean).join('-');
  return name.length <= 53
    ? name
    : `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
}

async function chartSourceOf(release: ValueMap, installation: Installation): Promise<ChartSource> {
  const { builder, setting } = installation.index;
  const { helm } = builder.kustomize;
  const unknown = (reason: string): ChartSource => ({
    readings: [],
    spec: reason,
    open: () => Promise.reject(incomplete(reason)),
  });
  const missing = (reference: Value | undefined): ChartSource =>
    unknown(`The ${stringAt(reference, 'kind')} ${stringAt(reference, 'name')} is not in this repository.`);

  const chartRef = mapAt(release, 'spec', 'chartRef');
  const named = chartRef && installation.findSource(release, chartRef);
  if (chartRef && !named && chartRef.kind !== 'ExternalArtifact') return missing(chartRef);
  const [owner, template] =
    named?.kind === 'HelmChart' ? [named, named.spec] : [release, mapAt(release, 'spec', 'chart', 'spec')];
  const reference = mapAt(template, 'sourceRef') ?? chartRef;
  const valuesFiles = listAt(template, 'valuesFiles').map((path) => pathInSource(String(path)));
  const mayBeMissing = getField(template, 'ignoreMissingValuesFiles') === true;
  /** The files that `valuesFiles` names take the place of the chart's own values. */
  const withValuesFiles = async (chart: Chart, tree: Tree): Promise<Chart> => {
    if (valuesFiles.length === 0) return chart;
    const read = (path: string): Promise<string> =>
      readValuesFile(tree, path)
        .then((text) => stringifyYaml(checkedValuesIn(path, text)))
        .catch((error: unknown) => (mayBeMissing && hasCode(error, 'no-such-file') ? '' : Promise.reject(error)));
    return {
      ...chart,
      files: withTexts(chart.files, [
        [VALUES_FILE, stringifyYaml(valuesIn(...(await Promise.all(valuesFiles.map(read)))))],
      ]),
    };
  };

  if (reference?.kind === 'HelmRepository' || reference?.kind === 'OCIRepository') {
    const source = installation.findSource(owner, reference);
    if (!source) return missing(reference);
    const address = addressIn(source, template);
    const open = async (): Promise<Chart> => {
      const chart = await helm.fetch(address, setting.fetching);
      return withValuesFiles(chart, treeOf(chart.files));
    };
    return { readings: [], spec: [JSON.stringify(address), valuesFiles], open };
  }

  const path = pathInSource(stringAt(template, 'chart'));
  const place = await placeOfSource(owner, reference, path, installation);
  const open = async (): Promise<Chart> => {
    const { tree } = (await place.open()).layout;
    return withValuesFiles(await helm.open((folder) => filesIn(tree, folder), path, setting.fetching), tree);
  };
  const paths = ({ layout }: View): string[] => inputsOfChartIn(layout, template);
  return { path, readings: [{ place, paths }], spec: [path, valuesFiles], open };
}

/** `template` is the spec of a HelmChart, or its like in a release. */
export function inputsOfChartIn(layout: RepositoryLayout, template: Value | undefined): string[] {
  return [
    ...listAt(template, 'valuesFiles').flatMap((file) => layout.followed(pathInSource(String(file)))),
    ...layout.inputsOfChart(pathInSource(stringAt(template, 'chart'))),
  ];
}

function addressIn({ kind, spec }: ValueMap, template: Value | undefined): ChartAddress {
  const [url = '', isInsecure] = [stringAt(spec, 'url'), getField(spec, 'insecure') === true];
  if (kind === 'HelmRepository')
    return {
      repo: url,
      name: stringAt(template, 'chart') ?? '',
      version: getField(template, 'version')?.toString(),
      isInsecure,
    };
  const [digest, range, tag] = ['digest', 'semver', 'tag'].map((key) => valueAt(spec, ['ref', key])?.toString());
  return { repo: folderOf(url), name: baseNameOf(url), digest, version: range ?? tag ?? 'latest', isInsecure };
}

/** Each of `valuesFrom` wins over the one before, and `values` over all but those with a `targetPath`. */
function valuesOf(release: ValueMap, installation: Installation): { values: ValueMap; missing: string[] } {
  let inline = mapAt(release, 'spec', 'values') ?? {};
  let values: ValueMap = {};
  const missing =
    isEncrypted(release) && fingerprint(inline).includes('ENC[') ? ['Some of its values are encrypted.'] : [];
  for (const reference of listAt(release, 'spec', 'valuesFrom')) {
    const [found, key] = [installation.find(release, reference), stringAt(reference, 'valuesKey') ?? VALUES_FILE];
    const data = found && dataOf(found);
    const [text, targetPath] = [data?.get(key), stringAt(reference, 'targetPath')];
    const label = `The ${stringAt(reference, 'kind')} ${stringAt(reference, 'name')}`;
    if (!data) missing.push(`${label} is not in the repository, and may live only in the cluster.`);
    else if (!data.has(key))
      missing.push(...(getField(reference, 'optional') === true ? [] : [`${label} has no key ${key}.`]));
    else if (text === undefined) missing.push(`${label} is encrypted.`);
    else if (targetPath === undefined) values = mergeValues(values, checkedValuesIn(`${label}, in ${key}`, text));
    else {
      const quoted = /^(["'])(.*)\1$/s.exec(text)?.[2];
      const value = getField(reference, 'literal') === true ? text : (quoted ?? parseSetValue(text));
      inline = withField(mergeValues(values, inline), parseValuePath(targetPath), value) as ValueMap;
    }
  }
  return { values: mergeValues(values, inline), missing };
}
