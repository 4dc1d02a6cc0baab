import ignore from 'ignore';
import { baseNameOf, comparePaths, type Files, folderOf, joinPaths, relativeTo, textOf } from '../files';
import { isKptfilePath, KPTFILE } from '../kptfile/kptfile-path';
import { readKptfile } from '../kptfile/read-kptfile';
import type { Problem } from '../problems';
import { parseYaml, type YamlFile } from '../yaml';
import { isDataPath, type Reading, readResources } from './read-resources';

/** The resources of a package and its subpackages in the order of a folder walk, and all that is wrong with them. */
export function readPackage(files: Files): Reading {
  const isSetAside = setAsideBy(files);
  const readings = [...files.keys()]
    .filter((path) => (isDataPath(path) || hasCapitalEnding(path)) && !isSetAside(path))
    .sort(comparePaths)
    .map((path) => readFile(files, path));
  return {
    resources: readings.flatMap((reading) => reading.resources),
    problems: readings.flatMap((reading) => reading.problems),
  };
}

/** The folder of the nearest Kptfile at or above a file; the root is the empty string. */
export function packageOf(files: Files, path: string): string {
  let folder = folderOf(path);
  while (folder !== '' && !files.has(`${folder}/${KPTFILE}`)) folder = folderOf(folder);
  return folder;
}

type Unread = Pick<Problem, 'code' | 'severity' | 'message'>;

const CAPITAL_ENDING: Unread = {
  code: 'capital-ending',
  severity: 'warning',
  message: 'This file is neither rendered nor deployed, since its ending has capitals. Write the ending in lower case.',
};
const SYMLINK: Unread = {
  code: 'symlink',
  severity: 'warning',
  message: 'This is a symlink, which is not followed. Copy the file in to have it rendered.',
};
const NOT_UTF8: Unread = {
  code: 'not-utf8',
  severity: 'error',
  message: 'This file is not UTF-8 text. Save it as UTF-8, not UTF-16 or a legacy encoding.',
};

/** kpt passes over `web.YAML` too, but without a word. */
function hasCapitalEnding(path: string): boolean {
  return !isDataPath(path) && isDataPath(path.toLowerCase());
}

function readFile(files: Files, path: string): Reading {
  const unread = (why: Unread): Reading => ({ resources: [], problems: [{ ...why, file: path, line: 1 }] });
  if (hasCapitalEnding(path)) return unread(CAPITAL_ENDING);
  const file = files.get(path);
  const text = textOf(file);
  if (text !== undefined) return readText(path, text);
  return unread(file?.mode === 'symlink' ? SYMLINK : NOT_UTF8);
}

/** Kept for as long as the parse is, so that a reading never holds other documents than `parseYaml` gives. */
const lastReadings = new WeakMap<YamlFile, { readonly path: string; readonly reading: Reading }>();

function readText(path: string, text: string): Reading {
  const yaml = parseYaml(text);
  const last = lastReadings.get(yaml);
  if (last?.path === path) return last.reading;
  const { resources, problems } = readResources(path, text);
  const reading = { resources, problems: isKptfilePath(path) ? readKptfile(text, path).problems : problems };
  lastReadings.set(yaml, { path, reading });
  return reading;
}

/** Files that a package's own .krmignore lists, and the templates of a Helm chart, are carried along unread. */
function setAsideBy(files: Files): (path: string) => boolean {
  const patterns = new Map<string, ignore.Ignore>();
  for (const [path, file] of files) {
    if (baseNameOf(path) === '.krmignore')
      patterns.set(folderOf(path), ignore({ ignorecase: false, allowRelativePaths: true }).add(textOf(file) ?? ''));
  }
  return (path) => {
    if (isKptfilePath(path)) return false;
    const owner = packageOf(files, path);
    const chart = /^(|.*?\/)templates\//.exec(path)?.[1];
    if (chart !== undefined && files.has(joinPaths(chart, 'Chart.yaml'))) return true;
    return patterns.get(owner)?.ignores(relativeTo(path, owner)) ?? false;
  };
}
