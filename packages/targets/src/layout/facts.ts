import { localDependencies } from '@veranda/helm';
import {
  baseNameOf,
  CHART_FILE,
  type Compute,
  type Files,
  filesFromTexts,
  isDataPath,
  isKustomizationPath,
  parseYamlOnce,
  remembered,
  seemsToHoldResources,
  stringAt,
  textOf,
  textsOf,
  unlessTooLarge,
} from '@veranda/krm';
import { type Named, namedIn } from '@veranda/kustomize';
import { batchesOf, type LazyFile, type Snapshot } from '@veranda/store';

/** What can be told of a file by itself. */
export interface FileFacts {
  readonly holdsResources: boolean;
  /** Whether it may hold an object of Flux or Argo CD, or one of Argo CD's cluster Secrets. */
  readonly declares: boolean;
  /** Whether it may hold or generate a Secret, and a ConfigMap. */
  readonly holdsSecret: boolean;
  readonly holdsConfigMap: boolean;
  /** For a kustomization, or a file of kustomize's plugin configs. */
  readonly named?: Named;
  readonly chart?: { readonly name: string; readonly isLibrary: boolean; readonly dependencies: readonly string[] };
}

type Role = 'kustomization' | 'chart' | 'data';

export const NO_FACTS: FileFacts = {
  holdsResources: false,
  declares: false,
  holdsSecret: false,
  holdsConfigMap: false,
};

const DECLARES =
  /apiVersion["']?: *["']?((kustomize|helm|source)\.(toolkit|extensions)\.fluxcd\.io|argoproj\.io)\/|argoproj\.io\/secret-type/;
const OF_ARGO_CD = /fluxcd\.io\/|kind["']?: *["']?Application(Set)?\b|secret-type/;

const known = remembered((_file: LazyFile): Partial<Record<Role, FileFacts>> => ({}));

function roleOf(path: string): Role | undefined {
  if (isKustomizationPath(path)) return 'kustomization';
  return baseNameOf(path) === CHART_FILE ? 'chart' : isDataPath(path) ? 'data' : undefined;
}

/** Reads only the files that no earlier state of the repository had. */
export async function factsIn(snapshot: Snapshot, compute: Compute): Promise<Map<string, FileFacts>> {
  const wanted = [...snapshot].flatMap(([path, file]) => {
    const role = file.mode === 'symlink' ? undefined : roleOf(path);
    return role ? { path, file, role } : [];
  });
  const unknown = [
    ...new Map(wanted.filter(({ file, role }) => !known(file)[role]).map((it) => [it.role + it.file.id, it])).values(),
  ];
  const read = async (batch: typeof unknown): Promise<void> => {
    const loaded = await Promise.all(batch.map(async ({ file }) => textOf(await unlessTooLarge(file.load())) ?? ''));
    const texts = batch.map(({ path }, at) => [path, loaded[at] ?? ''] as const);
    // Most files need only a look at their words, which is quicker than copying them to a worker.
    const parsed = await compute(outlinesOf, filesFromTexts(Object.fromEntries(texts.filter(needsParsing))));
    for (const [at, { path, file, role }] of batch.entries())
      known(file)[role] = { ...skim(loaded[at] ?? ''), ...parsed.get(path) };
  };
  // Two readers take turns, so that git finds the next batch while this one is looked at.
  const batches = batchesOf(unknown);
  await Promise.all(
    [1, 2].map(async () => {
      for (const batch of batches) await read(batch);
    }),
  );
  const fresh = new Map(unknown.map(({ file, role }) => [role + file.id, known(file)[role]]));
  for (const { file, role } of wanted) known(file)[role] ??= fresh.get(role + file.id) ?? NO_FACTS;
  return new Map(wanted.map(({ path, file, role }) => [path, known(file)[role] ?? NO_FACTS]));
}

function skim(text: string): FileFacts {
  return {
    holdsResources: seemsToHoldResources(text),
    declares: /(fluxcd|argoproj)\.io\//.test(text) && DECLARES.test(text) && OF_ARGO_CD.test(text),
    holdsSecret: /kind["']?: *["']?Secret|secretGenerator/.test(text),
    holdsConfigMap: /kind["']?: *["']?ConfigMap|configMapGenerator/.test(text),
  };
}

function needsParsing([path, text]: readonly [string, string]): boolean {
  return roleOf(path) !== 'data' || /apiVersion["']?: *["']?builtin\b/.test(text);
}

export function outlinesOf(files: Files): Map<string, Pick<FileFacts, 'named' | 'chart'>> {
  const outline = (path: string, text: string): Pick<FileFacts, 'named' | 'chart'> => {
    if (roleOf(path) !== 'chart') return { named: namedIn(text, isKustomizationPath(path)) };
    const value = parseYamlOnce(text).parts.find(({ document }) => document.root)?.document.value;
    const [name = '', isLibrary] = [stringAt(value, 'name'), stringAt(value, 'type') === 'library'];
    return { chart: { name, isLibrary, dependencies: localDependencies(value) } };
  };
  return new Map(Object.entries(textsOf(files)).map(([path, text]) => [path, outline(path, text)]));
}
