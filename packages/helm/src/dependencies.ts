import {
  bytesOf,
  CHART_FILE,
  type Files,
  groupBy,
  joinPaths,
  listAt,
  type PackageFile,
  relativeTo,
  stringAt,
  type Value,
  VerandaError,
} from '@veranda/krm';
import { type Chart, type ChartAddress, readChartFile } from './chart';
import { IGNORE_FILE, withoutIgnored } from './ignored';
import { unpackChart } from './sources/chart-fetcher';
import { isExactVersion } from './versions';

/** Where the dependencies of a chart come from. */
export interface Suppliers {
  remote(address: ChartAddress): Promise<Files>;
  /** A folder of the chart's own repository, by its path from the chart. */
  beside(path: string): Promise<Files>;
}

interface Subchart {
  readonly chart: Chart;
  /** From the chart that holds it. */
  readonly folder: string;
}

const MOST_NESTED = 10;

/** The folders that a chart's `file://` dependencies name, from the chart. */
export function localDependencies(chartFile: Value | undefined): string[] {
  return listAt(chartFile, 'dependencies').flatMap(
    (dependency) => /^file:\/\/(.+)/.exec(stringAt(dependency, 'repository') ?? '')?.[1] ?? [],
  );
}

/**
 * What `helm dependency build` would make of a chart, with each archive unpacked. A subchart or an archive brings its own
 * dependencies, and so has no `suppliers`. `label` goes before a path in a message.
 */
export async function completeChart(
  own: Files,
  suppliers: Suppliers | undefined,
  label: string,
  depth = 0,
): Promise<Chart> {
  if (depth > MOST_NESTED)
    throw refusal(`${label}${CHART_FILE}:1: Its dependencies nest over ${MOST_NESTED} deep. Remove the cycle.`);
  if (!own.has(CHART_FILE)) throw refusal(`${label || 'The folder'} has no ${CHART_FILE}, and so is no chart.`);
  const about = readChartFile(own, CHART_FILE, label);
  // Only a folder has suppliers. An archive was filtered when it was made.
  const read = suppliers ? [...withoutIgnored(own)] : [...own].filter(([path]) => path !== IGNORE_FILE);
  const files = new Map(read.filter(([, { mode }]) => mode === 'regular' || mode === 'executable'));
  const subcharts = await takeSubcharts(files, label);
  const isOld = about.apiVersion === 'v1';
  const wanted = listAt(isOld ? readChartFile(own, 'requirements.yaml', label) : about, 'dependencies');
  const locked = listAt(readChartFile(own, isOld ? 'requirements.lock' : 'Chart.lock', label), 'dependencies');

  let isRemote = false;
  const vendored = new Set(subcharts.map(({ chart }) => chart.name));
  for (const [at, dependency] of wanted.entries()) {
    const [name = '', repo = ''] = [stringAt(dependency, 'name'), stringAt(dependency, 'repository')];
    if (!suppliers || vendored.has(name) || repo === '') continue;
    const [path] = localDependencies({ dependencies: [dependency] });
    const asked = stringAt(dependency, 'version');
    // An exact version that the lock does not have yet is what the author means to deploy.
    const version =
      !isExactVersion(asked) && stringAt(locked[at], 'name') === name ? stringAt(locked[at], 'version') : asked;
    const beside = (inner: string): Promise<Files> => suppliers.beside(joinPaths(path ?? '', inner));
    const chart = path
      ? await completeChart(
          await suppliers.beside(path),
          { ...suppliers, beside },
          `${joinPaths(label, path)}/`,
          depth + 1,
        )
      : await completeChart(await suppliers.remote({ repo, name, version }), undefined, `${name}/`, depth + 1);
    isRemote ||= !path || chart.isRemote;
    subcharts.push({ chart, folder: path ?? `charts/${name}` });
  }
  const places = new Map<string, string>();
  for (const [at, { chart, folder }] of subcharts.entries()) {
    for (const [path, file] of chart.files) files.set(`charts/${at}/${path}`, file);
    const aliases = wanted.flatMap((it) => (stringAt(it, 'name') === chart.name && stringAt(it, 'alias')) || []);
    for (const name of [at, chart.name, ...aliases])
      for (const [inner, place] of [['', ''], ...chart.subcharts])
        places.set(`charts/${name}/${inner}`, joinPaths(folder, place ?? ''));
  }
  const [name = '', version = ''] = [stringAt(about, 'name'), stringAt(about, 'version')];
  return { name, version, files, subcharts: places, isRemote };

  /** Helm passes over names that start with a dot or an underscore. */
  async function takeSubcharts(from: Map<string, PackageFile>, above: string): Promise<Subchart[]> {
    const groups = groupBy([...from], ([path]) => /^charts\/([^/._][^/]*)/.exec(path)?.[1]);
    const charts: Subchart[] = [];
    for (const [name, members] of groups) {
      const folder = `charts/${name}`;
      const archive = name.endsWith('.tgz') ? from.get(folder) : undefined;
      if (!archive && !from.has(`${folder}/${CHART_FILE}`)) continue;
      const inner = archive
        ? await unpackChart(bytesOf(archive))
        : new Map(members.map(([path, file]) => [relativeTo(path, folder), file]));
      for (const [path] of members) from.delete(path);
      charts.push({ chart: await completeChart(inner, undefined, `${above}${folder}/`, depth + 1), folder });
    }
    return charts;
  }
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-chart', message);
}
