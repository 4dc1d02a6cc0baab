import type { CatalogFunction } from '@veranda/api';
import {
  type FieldPath,
  folderOf,
  isDataPath,
  isInside,
  isKptfilePath,
  isKustomizationPath,
  relativeTo,
} from '@veranda/krm';

/** A value that no schema can list, since it names something else. */
export interface Reference {
  readonly label: string;
  readonly text: string;
  readonly documentation?: string;
}

const STEP_IMAGE = /^pipeline\.\w+\.image$/;
const STEP_CONFIG = /^pipeline\.\w+\.configPath$/;
const KUSTOMIZE_FILE = /^(resources|crds|patchesStrategicMerge|(patches|patchesJson6902|replacements)\.path)$/;

/** The functions or files that a field of a Kptfile or a kustomization may name. */
export async function referencesAt(
  file: string,
  path: FieldPath,
  paths: readonly string[],
  catalog: () => Promise<readonly CatalogFunction[]>,
): Promise<Reference[]> {
  const field = path.filter((step) => typeof step === 'string').join('.');
  if (isKptfilePath(file) && STEP_IMAGE.test(field)) {
    return (await catalog()).map(({ name, image, description }) => ({
      label: name,
      text: image,
      documentation: description,
    }));
  }
  if (!(isKptfilePath(file) ? STEP_CONFIG.test(field) : isKustomizationPath(file) && KUSTOMIZE_FILE.test(field)))
    return [];
  const folder = folderOf(file);
  return paths
    .filter(
      (other) => isInside(other, folder) && isDataPath(other) && !isKptfilePath(other) && !isKustomizationPath(other),
    )
    .map((other) => relativeTo(other, folder))
    .map((text) => ({ label: text, text }));
}
