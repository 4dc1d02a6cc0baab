import { type Files, folderOf, isEncrypted, isEncryptedFile, stringAt, textOf, withTexts } from '@veranda/krm';
import { SOURCE_IGNORE } from '@veranda/store';
import { ARGO_SOURCE, argoSourceText } from './argo-source';
import { hasDeployed, type Layout, type LooseFile, layoutOf } from './layout';
import { withLocalConfig } from './local-config';
import { withSkipMarker } from './skip-marker';
import { ignoreRuleFinder, isIgnoredByDefault, withIgnoreEntries } from './source-ignore';
import { withoutMarks } from './without-marks';

type Texts = [path: string, text: string][];

/**
 * Adds what makes Argo CD, Flux and Config Sync deploy what Manifests shows. It depends on the user's files alone.
 * A pattern turns Flux's default exclusions off in the whole repository, so none is written unless they are restated.
 */
export async function withMarks(given: Files, restatesFluxDefaults = true): Promise<Files> {
  const files = withoutMarks(given);
  const layout = await layoutOf(files);
  const inFiles = layout.loose.flatMap((file) => marksIn(file, textOf(files.get(file.path))));
  const forArgo = argoSourceFor(files, layout);
  const forFlux = restatesFluxDefaults ? sourceIgnoreFor(files, layout, forArgo.length > 0 ? [ARGO_SOURCE] : []) : [];
  return withTexts(files, [...inFiles, ...forArgo, ...forFlux]);
}

/** A chart, a Jsonnet program or a symlink may be what someone means to deploy, so it is reported and never hidden. */
function isHidden(file: LooseFile): boolean {
  return !hasDeployed(file) && file.format !== 'jsonnet' && !file.isSymlink && file.chart === undefined;
}

/** A chart's files are Helm's to read, and a change to an encrypted file would break its MAC. */
function isEditable({ chart, items }: LooseFile, text: string | undefined): text is string {
  if (text === undefined || chart !== undefined) return false;
  return !isEncryptedFile(text) && !items.some(({ value }) => isEncrypted(value));
}

function marksIn(file: LooseFile, text: string | undefined): Texts {
  if (!isEditable(file, text)) return [];
  const local = file.items
    .filter(({ isDeployed, isInList, value }) => !isDeployed && !isInList && stringAt(value, 'kind'))
    .map(({ position }) => position);
  const annotated = withLocalConfig(text, local);
  const marked = isHidden(file) && file.format === 'yaml' ? withSkipMarker(annotated) : annotated;
  return marked === text ? [] : [[file.path, marked]];
}

/** Written only where it is needed, since it overrides the Application's own options. */
function argoSourceFor(files: Files, { isPlain, loose, kustomizations }: Layout): Texts {
  // With these options Argo CD would no longer take the folder for a chart.
  if (!isPlain || isTaken(files, ARGO_SOURCE) || files.has('Chart.yaml')) return [];
  const recurse = loose.some((file) => file.path.includes('/') && hasDeployed(file));
  const takesMarker = (file: LooseFile): boolean =>
    file.format === 'yaml' && isEditable(file, textOf(files.get(file.path)));
  const unmarked = loose.filter((file) =>
    file.chart === undefined ? isHidden(file) && !takesMarker(file) : !hasDeployed(file),
  );
  const excluded = [...unmarked.map(({ path }) => path), ...kustomizations.map((path) => `${folderOf(path)}/`)].filter(
    (path) => recurse || !path.includes('/'),
  );
  return recurse || excluded.length > 0 ? [[ARGO_SOURCE, argoSourceText({ recurse, excluded })]] : [];
}

function sourceIgnoreFor(files: Files, { loose, kustomizeInputs }: Layout, added: readonly string[]): Texts {
  const own = textOf(files.get(SOURCE_IGNORE));
  if (own === undefined && isTaken(files, SOURCE_IGNORE)) return [];
  const pathsOf = (some: readonly LooseFile[]): string[] => some.map(({ path }) => path);
  const yaml = loose.filter(({ format }) => format === 'yaml');
  const ignored = [...added, ...pathsOf(yaml.filter(isHidden))].filter(fitsOnLine);
  const atRisk = [...pathsOf(yaml.filter(hasDeployed)), ...kustomizeInputs].filter(isIgnoredByDefault);
  const needed = atRisk.filter((path) => fitsOnLine(path) && !ignoreRuleFinder(files)(path));
  return ignored.length + needed.length > 0 ? [[SOURCE_IGNORE, withIgnoreEntries(own, ignored, needed)]] : [];
}

function isTaken(files: Files, name: string): boolean {
  return [...files.keys()].some((path) => path === name || path.startsWith(`${name}/`));
}

function fitsOnLine(path: string): boolean {
  return !/[\r\n\u2028\u2029]/.test(path);
}
