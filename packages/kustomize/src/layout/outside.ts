import {
  editDocument,
  editYamlFile,
  type Files,
  folderOf,
  isKustomizationPath,
  joinPaths,
  textOf,
  type Value,
  withTexts,
} from '@veranda/krm';
import { withValue } from '../patches/json-patch';
import { isAddress } from '../sources/spelling';
import { isInline, KUSTOMIZATION_FIELDS, MAY_BE_FOLDER, referencesIn } from './references';
import { leavesRoot } from './tree';

/** Renames each base outside the package. `nameFor` is given its path from the package's root, which starts with `..`. */
export function withOutsideRewritten(files: Files, nameFor: (path: string) => string | undefined): Files {
  const rewrite = (file: string, kustomization: Value): Value =>
    referencesIn(kustomization, KUSTOMIZATION_FIELDS)
      .filter((reference) => MAY_BE_FOLDER.includes(reference.role) && !isInline(reference))
      .reduce((value, { path, text }) => {
        const target = joinPaths(folderOf(file), text);
        const name = !isAddress(text) && leavesRoot(target) ? nameFor(target) : undefined;
        return name === undefined ? value : withValue(value, path, name);
      }, kustomization);
  const texts = [...files.keys()].filter(isKustomizationPath).flatMap((file): [string, string][] => {
    const text = textOf(files.get(file));
    if (text === undefined) return [];
    const rewritten = editYamlFile(text, ({ document }) =>
      document.value ? editDocument(document, rewrite(file, document.value)) : undefined,
    );
    return [[file, rewritten]];
  });
  return withTexts(files, texts);
}
