import {
  asWritten,
  type Files,
  formatProblem,
  mapAt,
  parseYaml,
  syntaxProblems,
  textOf,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';

/** A chart with all its dependencies unpacked, so that Helm has nothing to fetch. */
export interface Chart {
  readonly name: string;
  readonly version: string;
  readonly files: Files;
  /** Where each subchart was written, from the chart, by the paths that Helm has for it, such as `charts/db/`. */
  readonly subcharts: ReadonlyMap<string, string>;
  /** Whether anything in it was fetched. */
  readonly isRemote: boolean;
}

/** A chart in a chart repository or, with `oci://`, in a registry. */
export interface ChartAddress {
  readonly repo: string;
  readonly name: string;
  /** A version or a range. By default, the newest that is no pre-release. */
  readonly version?: string | undefined;
  /** In a registry, instead of a version. */
  readonly digest?: string | undefined;
  /** Whether the registry speaks plain HTTP. */
  readonly isInsecure?: boolean | undefined;
}

export const VALUES_FILE = 'values.yaml';
export const SCHEMA_FILE = 'values.schema.json';

/** The fields of a YAML file of a chart, as they are written: `version: 1.10` is not 1.1. */
export function readChartFile(files: Files, path: string, label: string): ValueMap {
  const yaml = parseYaml(textOf(files.get(path)) ?? '');
  const [problem] = syntaxProblems(label + path, yaml);
  if (problem) throw new VerandaError('invalid', 'bad-chart', formatProblem(problem), { problems: [problem] });
  const root = yaml.parts.find(({ document }) => document.root)?.document.root;
  return mapAt(root && asWritten(root.node)) ?? {};
}

/** A chart, and what it is rendered with. */
export interface Release {
  readonly chart: Chart;
  readonly name: string;
  readonly namespace?: string | undefined;
  /** Texts of values files. A later one wins. */
  readonly values: readonly string[];
  /** Over the values, in the syntax of `--set`. */
  readonly parameters?: readonly { readonly flag: 'set' | 'set-string'; readonly text: string }[];
  readonly kubeVersion?: string | undefined;
  readonly apiVersions?: readonly string[];
  readonly skips?: readonly ('crds' | 'tests' | 'schema-validation')[];
}

/** Helm's own rule, which also keeps a name from being read as an option. */
export function checkReleaseName(name: string): void {
  if (name.length <= 53 && /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/.test(name)) return;
  const message = `"${name}" cannot name a Helm release. Use up to 53 lower-case letters, digits, dots and hyphens.`;
  throw new VerandaError('invalid', 'bad-release-name', message);
}
