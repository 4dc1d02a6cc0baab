import type { ChartAddress, Release } from '@veranda/helm';
import {
  baseNameOf,
  folderOf,
  getField,
  hasCode,
  isMap,
  joinPaths,
  listAt,
  mapAt,
  stringAt,
  stringifyYaml,
  textOf,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { filesIn, type Tree } from '@veranda/kustomize';
import { snapshotOf } from '@veranda/store';
import picomatch from 'picomatch';
import { pathInSource } from '../declared/places';
import { readValuesFile } from '../kinds/chart';
import { RepositoryLayout } from '../layout/layout';
import { incomplete, type Made } from '../output/output';
import type { TargetIndex } from '../target-index';
import { parseValuePath, withField } from '../values/values';
import { Environment } from './environment';
import type { Application } from './source';

/** The files that a source's Helm options name, with Argo CD's variables filled in. */
export function helmFilesOf(source: ValueMap, application: Application): string[] {
  const environment = new Environment(source, application);
  return [
    ...listAt(source, 'helm', 'valueFiles'),
    ...listAt(source, 'helm', 'fileParameters').map((it) => getField(it, 'path')),
  ].map((written) => {
    const [, lender = '', path = ''] = /^(\$[\w-]+(?=\/))?(.*)$/s.exec(String(written)) ?? [];
    return application.places.has(lender.slice(1)) ? lender + environment.fill(path) : environment.fill(lender + path);
  });
}

/** From the source's folder, or with a leading slash from the root. A pattern may name several. */
export function filesNamed(layout: RepositoryLayout, folder: string, written: string): string[] {
  const path = joinPaths(written.startsWith('/') ? '' : folder, written);
  const { base, isGlob } = picomatch.scan(path);
  return isGlob && !layout.snapshot.has(path)
    ? layout.below(base).filter((it) => picomatch.isMatch(it, path, { dot: true }))
    : layout.followed(path);
}

/** With no `layout`, the source names a chart in a repository or a registry. */
export async function renderAsArgo(
  { builder, setting }: TargetIndex,
  source: ValueMap,
  layout: RepositoryLayout | undefined,
  application: Application,
): Promise<Made> {
  const { helm } = builder.kustomize;
  const options = mapAt(source, 'helm') ?? {};
  const environment = new Environment(source, application);
  const path = layout ? pathInSource(stringAt(source, 'path')) : '';
  const chart = layout
    ? await helm.open((folder) => filesIn(layout.tree, folder), path, setting.fetching)
    : await helm.fetch(chartAddressOf(source), setting.fetching);
  const home = layout ?? (await RepositoryLayout.of(snapshotOf(chart.files), builder.compute));

  const locate = async (written: string): Promise<{ tree: Tree; path: string }[]> => {
    if (/^\w+:\/\//.test(written)) throw incomplete(`Its values file ${written} is on the web, and is not fetched.`);
    const [, ref = '', rest = ''] = /^\$([\w-]+)(\/.*)$/s.exec(written) ?? [];
    const lender = await application.places.get(ref)?.open();
    const at = lender?.layout ?? home;
    const found = filesNamed(at, path, environment.fill(lender ? rest : written));
    return found.filter((it) => at.snapshot.get(it)?.mode !== 'symlink').map((it) => ({ tree: at.tree, path: it }));
  };
  const files = (await Promise.all(listAt(options, 'valueFiles').map((written) => locate(String(written))))).flat();
  const texts = files.map(({ tree, path }) =>
    readValuesFile(tree, path).catch((error: unknown) =>
      options.ignoreMissingValueFiles === true && hasCode(error, 'no-such-file') ? '' : Promise.reject(error),
    ),
  );
  const inline = isMap(options.valuesObject) ? stringifyYaml(options.valuesObject) : stringAt(options, 'values');
  const fromFiles = listAt(options, 'fileParameters').map(async (parameter) => {
    const [file] = await locate(stringAt(parameter, 'path') ?? '');
    const entry = await file?.tree(file.path);
    if (typeof entry !== 'object')
      throw new VerandaError('not-found', 'no-such-file', `There is no file ${stringAt(parameter, 'path')}.`);
    return stringifyYaml(withField({}, parseValuePath(stringAt(parameter, 'name') ?? ''), textOf(entry) ?? '') ?? {});
  });

  // A parameter from a file wins over one that is written out.
  const taken = listAt(options, 'fileParameters').map((it) => stringAt(it, 'name'));
  const parameters = listAt(options, 'parameters').filter((it) => !taken.includes(stringAt(it, 'name')));
  const skips = { crds: options.skipCrds, tests: options.skipTests, 'schema-validation': options.skipSchemaValidation };
  const release: Release = {
    chart,
    name: stringAt(options, 'releaseName') ?? application.name,
    namespace: stringAt(options, 'namespace') ?? application.namespace,
    values: [...(await Promise.all(texts)), ...(inline ? [inline] : []), ...(await Promise.all(fromFiles))],
    parameters: parameters.map((parameter) => {
      const value = environment.fill(String(getField(parameter, 'value') ?? ''));
      // A comma would start another parameter, except in a list.
      const text = `${stringAt(parameter, 'name')}=${/^\{.*\}$/s.test(value) ? value : value.replace(/(?<!\\),/g, '\\,')}`;
      return { flag: getField(parameter, 'forceString') === true ? 'set-string' : 'set', text };
    }),
    kubeVersion: options.kubeVersion?.toString(),
    apiVersions: listAt(options, 'apiVersions').map(String),
    skips: (['crds', 'tests', 'schema-validation'] as const).filter((what) => skips[what] === true),
  };
  return { ...(await helm.render(release, layout && path)), releases: [release], gaps: environment.gaps };
}

/** Argo CD writes a registry without its scheme, or with the scheme and the chart's own name. */
function chartAddressOf(source: ValueMap): ChartAddress {
  const [url = '', name] = [stringAt(source, 'repoURL'), stringAt(source, 'chart')];
  const version = source.targetRevision?.toString();
  if (name === undefined) return { repo: folderOf(url), name: baseNameOf(url), version };
  return { repo: url.includes('://') ? url : `oci://${url}`, name, version };
}
