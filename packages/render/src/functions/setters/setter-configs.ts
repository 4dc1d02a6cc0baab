import { type FieldPath, joinPaths, listAt, stringAt } from '@veranda/krm';
import type { Item } from '../../toolkit/contract';

const APPLY_SETTERS = /(^|\/)apply-setters([:@]|$)/;

/** Where the setters of one apply-setters step are, or would be. */
export interface SetterConfig {
  /** Undefined if the step names a file that is not among the items. */
  readonly holder: Item | undefined;
  readonly path: FieldPath;
  /** The step's entry in its Kptfile. */
  readonly step: FieldPath;
}

export function isKptfile({ before }: Item): boolean {
  return before.kind === 'Kptfile' && before.apiVersion === 'kpt.dev/v1';
}

/** Finds the configs of a Kptfile's apply-setters steps among `items`. */
export function setterConfigFinder(items: readonly Item[]): (kptfile: Item) => SetterConfig[] {
  const byFile = new Map(items.map((item) => [joinPaths(item.package, item.path ?? ''), item]));
  return (kptfile) =>
    listAt(kptfile.before, 'pipeline', 'mutators').flatMap((entry, index) => {
      if (!APPLY_SETTERS.test(stringAt(entry, 'image') ?? '')) return [];
      const step = ['pipeline', 'mutators', index];
      const file = stringAt(entry, 'configPath');
      if (!file) return { holder: kptfile, path: [...step, 'configMap'], step };
      return { holder: byFile.get(joinPaths(kptfile.package, file)), path: ['data'], step };
    });
}
