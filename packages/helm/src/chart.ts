import {
  asWritten,
  baseNameOf,
  bytesOf,
  type Files,
  formatProblem,
  mapAt,
  type PackageFile,
  parseYaml,
  syntaxProblems,
  textOf,
  textsOf,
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

const REFERENCE = /^\$(ref|dynamicRef|recursiveRef)$/;

/** Helm would fetch whatever a schema refers to, from any host or from this machine's disk. Such a schema is left out. */
export function withoutOutsideSchemas(files: Files): Files {
  const reachesOut = (text: string): boolean => {
    let found = false;
    JSON.parse(text, (key, value) => {
      if (typeof value !== 'string') return value;
      found ||= REFERENCE.test(key)
        ? !value.startsWith('#')
        : key === '$schema' &&
          !/^https?:\/\/json-schema\.org\/(schema|draft-0[467]\/schema|draft\/20(19-09|20-12)\/schema)#?$/.test(value);
      return value;
    });
    return found;
  };
  const isKept = ([path, file]: [string, PackageFile]): boolean => {
    try {
      return baseNameOf(path) !== SCHEMA_FILE || !reachesOut(new TextDecoder().decode(bytesOf(file)));
    } catch {
      // Helm says what is wrong with it, unless it reads what was not understood here.
      return !/ref|\$schema|\\u/i.test(textOf(file) ?? 'ref');
    }
  };
  return new Map([...files].filter(isKept));
}

const RANDOM = /\b(rand[A-Z]\w+|uuidv4|gen(CA|PrivateKey|SelfSigned|Signed)\w*|bcrypt|htpasswd|encryptAES|shuffle)\b/;

/** Why two renders may differ: a function that is random, or one that reads the clock. Values can hold templates too. */
export function variationOf({ chart, values, parameters = [] }: Release): 'chance' | 'time' | undefined {
  const actions = [...values, ...parameters.map(({ text }) => text), ...Object.values(textsOf(chart.files))]
    .flatMap((text) => text.split('{{').slice(1))
    .map((rest) => rest.split('}}', 1)[0] ?? '')
    .filter((action) => !/^-?\s*\/\*/.test(action));
  if (actions.some((action) => /\bnow\b/.test(action))) return 'time';
  return actions.some((action) => RANDOM.test(action)) ? 'chance' : undefined;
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
