import {
  baseNameOf,
  fingerprint,
  folderOf,
  foldersAbove,
  formatProblem,
  getField,
  isInside,
  isMap,
  joinPaths,
  type LabelSelector,
  listAt,
  mapAt,
  ownValue,
  parseDocument,
  parseYaml,
  selects,
  stringAt,
  syntaxProblems,
  textOf,
  type Value,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import picomatch from 'picomatch';
import { matchesGlob } from '../declared/globs';
import type { Installation } from '../declared/installation';
import { gitPlace } from '../declared/places';
import { incomplete } from '../output/output';
import { mergeValues, withField } from '../values/values';
import { clustersFor, IN_CLUSTER } from './clusters';
import { normalized } from './go-functions';
import { flattened, type Templates } from './templates';

interface Context {
  readonly installation: Installation;
  readonly templates: Templates;
  readonly depth?: number;
}

type Generator = (settings: ValueMap, context: Context) => Promise<ValueMap[]>;

const MOST_PARAMETER_SETS = 10_000;
/** Argo CD's schema allows one matrix or merge inside another. */
const MOST_NESTED = 2;

const GENERATORS: Readonly<Record<string, Generator>> = { list, clusters, git, matrix, merge };

/** The sets of parameters that one entry of `generators` gives. */
export async function generate(generator: Value | undefined, context: Context): Promise<ValueMap[]> {
  const { selector, ...named } = mapAt(generator) ?? {};
  const { depth = 0 } = context;
  if (depth > MOST_NESTED) throw refusal('Its generators nest too deep.');
  const sets: ValueMap[] = [];
  for (const [name, settings] of Object.entries(named)) {
    const run = ownValue(GENERATORS, name);
    if (!run) throw incomplete(`Its generator ${name} asks another system, which only Argo CD can.`);
    sets.push(...(await run(mapAt(settings) ?? {}, { ...context, depth: depth + 1 })));
  }
  return sets.filter((parameters) => selects(selectorIn(selector), flattened(parameters)));
}

async function list({ elements, elementsYaml }: ValueMap, { templates }: Context): Promise<ValueMap[]> {
  for (const element of templates.isGo ? [] : listAt(elements)) {
    const { values, ...fields } = mapAt(element) ?? {};
    const [key] = [fields, mapAt(values) ?? {}].flatMap((map) =>
      Object.keys(map).filter((it) => typeof map[it] !== 'string'),
    );
    if (key) throw refusal(`\`${key}\` in its list is no text. Put it in quotes, or set \`goTemplate\`.`);
  }
  const more = listAt(parseDocument(stringAt(elementsYaml) ?? '').value);
  return [...listAt(elements), ...more].map((element) => templates.parametersOf(mapAt(element) ?? {}));
}

async function clusters(settings: ValueMap, { installation, templates }: Context): Promise<ValueMap[]> {
  const selector = selectorIn(settings.selector);
  const known = await clustersFor(installation);
  const selected = known.filter(({ labels }) => selects(selector, labels));
  const isNarrowed = Object.keys(selector.matchLabels ?? {}).length + (selector.matchExpressions?.length ?? 0) > 0;
  if (isNarrowed && known.length === 0) {
    throw incomplete(
      "Its clusters are not known. Connect the cluster that Argo CD runs in, or keep Argo CD's cluster Secrets in the repository.",
    );
  }
  const local =
    isNarrowed || selected.some(({ server }) => server === IN_CLUSTER.server) ? [] : [{ ...IN_CLUSTER, project: '' }];
  const sets = [
    ...selected.map(({ labels, annotations, ...rest }) => ({
      ...rest,
      metadata: { labels, ...(Object.keys(annotations).length > 0 && { annotations }) },
    })),
    ...local,
  ].map((cluster) => withValues({ ...cluster, nameNormalized: normalized(cluster.name) }, settings, templates));
  return settings.flatList === true ? [{ clusters: sets }] : sets;
}

async function git(settings: ValueMap, { installation: { index }, templates }: Context): Promise<ValueMap[]> {
  const isFiles = listAt(settings, 'directories').length === 0;
  const rules = listAt(settings, isFiles ? 'files' : 'directories').map((rule) => ({
    pattern: stringAt(rule, 'path') ?? '',
    excludes: getField(rule, 'exclude') === true,
  }));
  const seemsOwn = rules
    .map(({ pattern }) => picomatch.scan(pattern).base)
    .some((base) => base !== '' && index.layout.has(base));
  const view = await gitPlace(index, {
    url: stringAt(settings, 'repoURL') ?? '',
    ref: settings.revision?.toString(),
    seemsOwn,
  }).open();
  const { layout } = view;
  // For files, `*` goes through folders, and a folder names all that it holds, as in `git ls-files`.
  const matchers = rules.map(({ pattern, excludes }) => ({
    excludes,
    matches: isFiles
      ? (path: string) => matchesGlob(path, pattern) || isInside(path, joinPaths(pattern))
      : picomatch(pattern || '.', { dot: true, noglobstar: true, nobrace: true, noextglob: true }),
  }));
  const all = isFiles
    ? layout.below('')
    : [...new Set(layout.below('').flatMap(foldersAbove))].filter((path) => !/(^|\/)\./.test(path)).sort();
  const paths = all.filter(
    (path) => matchers.some((it) => it.matches(path)) && !matchers.some((it) => it.excludes && it.matches(path)),
  );

  const aboutPath = (folder: string, filename?: string): ValueMap => {
    const [basename, segments] = [baseNameOf(folder), folder.split('/')];
    const names = {
      basename,
      basenameNormalized: normalized(basename),
      ...(filename && { filename, filenameNormalized: normalized(filename) }),
    };
    const key = [stringAt(settings, 'pathParamPrefix'), 'path'].filter(Boolean) as string[];
    if (templates.isGo) return withField({}, key, { path: folder, segments, ...names }) as ValueMap;
    const name = key.join('.');
    return {
      [name]: folder,
      ...flattened({ [name]: names }),
      ...Object.fromEntries(segments.map((segment, at) => [`${name}[${at}]`, segment])),
    };
  };
  if (!isFiles) return paths.map((folder) => withValues(aboutPath(folder), settings, templates));
  await (view.check ? view.check(paths) : index.setting.checkInputs?.(paths, layout.snapshot));
  return [...(await loadFiles(layout.snapshot, paths))].flatMap(([path, file]) => {
    const yaml = parseYaml(textOf(file) ?? '');
    const [problem] = syntaxProblems(path, yaml);
    if (problem) throw refusal(formatProblem(problem));
    const value = yaml.parts.find(({ document }) => document.root)?.document.value;
    return (Array.isArray(value) ? value : [value]).map((object) =>
      withValues(
        { ...templates.parametersOf(mapAt(object) ?? {}), ...aboutPath(folderOf(path) || '.', baseNameOf(path)) },
        settings,
        templates,
      ),
    );
  });
}

/** The second generator may use the parameters of the first, which win. */
async function matrix({ generators }: ValueMap, context: Context): Promise<ValueMap[]> {
  const [first, second, third] = listAt(generators);
  if (!second || third) throw refusal('A matrix takes exactly two generators.');
  const sets: ValueMap[] = [];
  for (const outer of await generate(first, context)) {
    for (const inner of await generate(filledGenerator(second, outer, context.templates), context)) {
      const clash = Object.keys(inner).find((key) => (getField(outer, key) ?? inner[key]) !== inner[key]);
      if (clash && !context.templates.isGo)
        throw refusal(`Both generators of its matrix give \`${clash}\`. Rename one, or set \`goTemplate\`.`);
      sets.push(mergeValues(inner, outer));
    }
    if (sets.length > MOST_PARAMETER_SETS)
      throw refusal(`It makes over ${MOST_PARAMETER_SETS.toLocaleString('en')} Applications.`);
  }
  return sets;
}

/** A generator's `values` may use its own parameters too, and so keep what is not known yet. */
function filledGenerator(generator: Value, outer: ValueMap, templates: Templates): ValueMap {
  const filled = Object.entries(mapAt(generator) ?? {}).map(([name, settings]) => {
    const { values, generators, ...rest } = mapAt(settings) ?? {};
    const texts = Object.entries(mapAt(values) ?? {}).map(([key, text]) => [
      key,
      templates.fillIfKnown(String(text), outer),
    ]);
    return [
      name,
      {
        ...mapAt(templates.fillAll(rest, outer)),
        ...(values && { values: Object.fromEntries(texts) }),
        ...(generators && { generators: listAt(generators).map((inner) => filledGenerator(inner, outer, templates)) }),
      },
    ];
  });
  return Object.fromEntries(filled);
}

/** Later generators change the sets of the first that have the same `mergeKeys`, and add none. */
async function merge({ generators, mergeKeys }: ValueMap, context: Context): Promise<ValueMap[]> {
  if (listAt(generators).length < 2 || listAt(mergeKeys).length === 0)
    throw refusal('A merge takes two generators or more, and `mergeKeys`.');
  const keyed = async (generator: Value): Promise<Map<string, ValueMap>> => {
    const sets = await generate(generator, context);
    const byKey = new Map(
      sets.map((set) => [fingerprint(listAt(mergeKeys).map((key) => getField(set, String(key)) ?? null)), set]),
    );
    if (byKey.size < sets.length) throw refusal('Two sets of parameters in a merge have the same `mergeKeys`.');
    return byKey;
  };
  const [base = new Map<string, ValueMap>(), ...others] = await Promise.all(listAt(generators).map(keyed));
  return [...base].map(([key, set]) =>
    others.reduce((merged, other) => mergeValues(merged, other.get(key) ?? {}), set),
  );
}

function withValues(facts: ValueMap, { values }: ValueMap, templates: Templates): ValueMap {
  const parameters = templates.parametersOf(facts);
  return isMap(values)
    ? { ...parameters, ...templates.parametersOf({ values: templates.fillAll(values, parameters) }) }
    : parameters;
}

function selectorIn(value: Value | undefined): LabelSelector {
  const matchExpressions = listAt(value, 'matchExpressions').map((it) => ({
    key: stringAt(it, 'key') ?? '',
    operator: stringAt(it, 'operator') ?? '',
    values: listAt(it, 'values').map(String),
  }));
  return { matchLabels: flattened(mapAt(value, 'matchLabels') ?? {}), matchExpressions };
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-application-set', message);
}
