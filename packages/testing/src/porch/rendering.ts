import {
  editKptfile,
  ensureMap,
  filesFromTexts,
  formatProblem,
  listAt,
  messageOf,
  stringAt,
  textsOf,
} from '@veranda/krm';
import { renderPackage } from '@veranda/render';
import { type Document, isMap, isScalar, isSeq, parseAllDocuments } from 'yaml';
import type { Behaviour, Texts } from './behaviour';
import { Status } from './status';

const isYaml = (path: string): boolean => /(^|\/)Kptfile$|\.ya?ml$/.test(path);
const STYLE = { indentSeq: false, lineWidth: 0, flowCollectionPadding: false };

/** Writes YAML out again in Porch's layout, with the comments of the resources that were stored before. */
export function reformat(files: Texts, stored: Texts): Texts {
  const before = Object.entries(stored).flatMap(([path, text]) => (isYaml(path) ? documentsOf(path, text) : []));
  const rewrite = (path: string, text: string): string =>
    documentsOf(path, text)
      .map((document) => {
        const old = before.find((other) => identify(other) === identify(document));
        if (old && !/#[@!]/.test(`${old}${document}`)) copyComments(old.contents, document.contents);
        return document.toString({ ...STYLE, directives: false });
      })
      .join('---\n');
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, isYaml(path) ? rewrite(path, text) : text]),
  );
}

/** Runs the pipeline. Veranda's functions stand in for the catalog's, so only Porch's own faults make results differ. */
export async function render(files: Texts, behaviour: Behaviour): Promise<{ files: Texts; failure?: string }> {
  try {
    return { files: withCondition(await runPipeline(files, behaviour), behaviour, true) };
  } catch (error) {
    return { files: withCondition(files, behaviour, false), failure: messageOf(error) };
  }
}

async function runPipeline(files: Texts, { functions, corrupt }: Behaviour): Promise<Texts> {
  for (const [path, text] of Object.entries(files).filter(([path]) => isYaml(path))) {
    const isResource = (document: Document): boolean => document.has('kind') && document.has('apiVersion');
    if (!documentsOf(path, text).every(isResource))
      throw new Error(`input resource list must contain only KRM resources: ${path}`);
  }
  const result = await renderPackage(filesFromTexts(files), { waived: Object.keys(functions) });
  if (result.status !== 'clean') throw new Error(result.problems.map(formatProblem).join('\n'));
  const own = result.steps.flatMap((step) => functions[step.function] ?? []);
  return [...own, ...(corrupt ? [corrupt] : [])].reduce<Texts>((texts, run) => run(texts), textsOf(result.files));
}

function withCondition(files: Texts, { recordsRender }: Behaviour, passed: boolean): Texts {
  if (!recordsRender) return files;
  const Kptfile = editKptfile(files.Kptfile ?? '', (kptfile) => {
    const others = listAt(kptfile, 'status', 'conditions').filter((it) => stringAt(it, 'type') !== 'Rendered');
    const outcome = passed ? { status: 'True', reason: 'RenderSuccess' } : { status: 'False', reason: 'RenderFailed' };
    ensureMap(kptfile, 'status').conditions = [...others, { type: 'Rendered', ...outcome }];
  });
  return { ...files, Kptfile };
}

function documentsOf(path: string, text: string): Document[] {
  const documents = [...parseAllDocuments(text)];
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) throw new Status(500, `error parsing ${path}: yaml: ${fault.message}`);
  return documents.filter((document) => document.toJS() !== null);
}

function identify(document: Document): string {
  const { apiVersion, kind, metadata } = document.toJS();
  return JSON.stringify([apiVersion, kind, metadata?.namespace, metadata?.name]);
}

function copyComments(from: unknown, to: unknown): void {
  if (isScalar(from) && isScalar(to)) {
    to.comment ??= from.comment;
  } else if (isMap(from) && isMap(to)) {
    for (const { key, value } of to.items) copyComments(from.get(key, true), value);
  } else if (isSeq(from) && isSeq(to)) {
    for (const [index, item] of to.items.entries()) copyComments(from.items[index], item);
  }
}
