import { type Helm, VALUES_FILE } from '@veranda/helm';
import {
  CHART_FILE,
  type Compute,
  formatProblem,
  isEncryptedFile,
  joinPaths,
  NOT_UTF8,
  parseYaml,
  syntaxProblems,
  textOf,
  VerandaError,
} from '@veranda/krm';
import { filesIn, realPath, type Tree } from '@veranda/kustomize';
import type { OutputFinding } from '@veranda/render';
import { pathsWithin } from '@veranda/store';
import type { RepositoryLayout } from '../layout/layout';
import { incomplete } from '../output/output';
import type { Built, Found, TargetKind } from '../target';
import { builtLabels, findingsInBuild } from './kustomize';

/** `values-prod.yaml`, `values.prod.yaml`, `prod-values.yaml` or `values/prod.yaml`. */
const VALUES_VARIANT = /^(values[-._][^/]+|[^/]+[-._]values|values\/[^/]+)\.ya?ml$/;

/** By its path from the chart. */
export function isValuesFileOfChart(path: string): boolean {
  return path === VALUES_FILE || VALUES_VARIANT.test(path);
}

/** A Helm chart, with its defaults and with each of its values files. One that another builds on is no target. */
export function chartKind(helm: Helm, compute: Compute): TargetKind {
  return {
    name: 'helm',
    find(layout): Found[] {
      return chartsDeployedIn(layout).flatMap((path) => {
        const inputs = layout.inputsOfChart(path);
        const variants = pathsWithin(inputs, path).filter((name) => VALUES_VARIANT.test(name));
        const first = (name: string): string[] => [...new Set([joinPaths(path, name), ...inputs])];
        return [{ path, inputs }, ...variants.map((valuesFile) => ({ path, valuesFile, inputs: first(valuesFile) }))];
      });
    },
    isAt: async ({ tree }, folder) => typeof (await tree(joinPaths(folder, CHART_FILE))) === 'object',
    async build({ tree }, folder, { valuesFile, ...options }): Promise<Built> {
      const chart = await helm.open((at) => filesIn(tree, at), folder, options);
      const values = valuesFile === undefined ? [] : [await readValuesFile(tree, joinPaths(folder, valuesFile))];
      const release = { chart, name: releaseNameFor(chart.name), values };
      const { text, again } = await helm.render(release, (options.label ?? '') + folder);
      const inputs = new Map([...chart.files].map(([path, file]) => [joinPaths(folder, path), file]));
      const atChart = (found: OutputFinding): OutputFinding =>
        found.file ? found : { ...found, file: joinPaths(folder, CHART_FILE) };
      return {
        remotes: [],
        releases: [release],
        problems: [],
        text: async () => text,
        again: async () => again,
        findings: async () => (await compute(findingsInBuild, text, inputs)).map(atChart),
        resources: () => compute(builtLabels, text),
      };
    },
  };
}

export function chartsDeployedIn(layout: RepositoryLayout): string[] {
  const used = new Set([
    ...layout.kustomizations.keys(),
    ...[...layout.kustomizations.values()].flatMap(({ charts }) => charts),
    ...layout.charts.flatMap((chart) => layout.chartsIn(chart).slice(1)),
  ]);
  return layout.charts.filter(
    (path) => !used.has(path) && !layout.factsOf(joinPaths(path, CHART_FILE)).chart?.isLibrary,
  );
}

/** Helm would name the scratch file, and no line. */
export async function readValuesFile(tree: Tree, path: string): Promise<string> {
  const entry = await tree(await realPath(tree, '', path));
  if (typeof entry !== 'object')
    throw new VerandaError('not-found', 'no-such-file', `There is no values file ${path}.`);
  const text = textOf(entry);
  if (text === undefined) throw new VerandaError('invalid', NOT_UTF8.code, `${path}:1: ${NOT_UTF8.message}`);
  // Helm lets a later key win over an earlier one of the same name.
  const [problem] = syntaxProblems(path, parseYaml(text)).filter(({ message }) => !/twice|duplicate/i.test(message));
  if (problem) throw new VerandaError('invalid', problem.code, formatProblem(problem));
  if (isEncryptedFile(text)) throw incomplete(`${path} is encrypted, so its values are not known.`);
  return text;
}

function releaseNameFor(chart: string): string {
  return (
    chart
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 53)
      .replace(/-$/, '') ?? 'release'
  );
}
