import { asWritten, type FieldPath, isMap, type Value } from '@veranda/krm';
import { type FunctionConfig, FunctionError, type Item } from '../../toolkit/contract';
import { compilePattern } from '../../toolkit/patterns';
import { isOwnSetting, optionalSetting } from '../../toolkit/settings';
import { fieldMatcher, fileMatcher } from './path-patterns';

export interface Match {
  readonly item: Item;
  readonly path: FieldPath;
  /** The scalar as it is written; undefined for a list, and for a field that is yet to be created. */
  readonly text?: string;
  /** The whole match of `by-value-regex`, then its groups. */
  readonly groups?: readonly string[];
}

/** The items that `by-file-path` allows. */
export function itemsToSearch(config: FunctionConfig, items: readonly Item[]): readonly Item[] {
  const byFile = optionalSetting(config, 'data', 'by-file-path');
  const matchesFile = byFile && fileMatcher(byFile);
  return matchesFile ? items.filter(({ path = '' }) => matchesFile(path)) : items;
}

/** Finds the scalars for which all given matchers hold and, for a path alone, the lists that it names. */
export function searcher(config: FunctionConfig): (item: Item) => Match[] {
  const [byValue, byRegex, byPath] = ['by-value', 'by-value-regex', 'by-path'].map((key) =>
    optionalSetting(config, 'data', key),
  );
  if (byValue && byRegex) throw new FunctionError('Give `by-value` or `by-value-regex`, not both.', byRegex.at);
  if (!byValue && !byRegex && !byPath) return () => [];
  const pattern = byRegex && compilePattern(byRegex);
  const matchesPath = byPath ? fieldMatcher(byPath) : () => true;
  return (item) => {
    const matches: Match[] = [];
    const isWanted = (path: FieldPath): boolean => matchesPath(path) && !isOwnSetting(config, item, path);
    const visit = (value: Value, path: FieldPath): void => {
      if (Array.isArray(value) && !byValue && !byRegex && isWanted(path)) matches.push({ item, path });
      if (Array.isArray(value) || isMap(value)) {
        for (const [step, child] of isMap(value) ? Object.entries(value) : value.entries())
          visit(child, [...path, step]);
        return;
      }
      const text = String(value ?? '');
      if ((byValue && text !== byValue.value) || !isWanted(path)) return;
      const found = pattern?.matcher(text);
      if (found && !found.find()) return;
      const groups = found && Array.from({ length: found.groupCount() + 1 }, (_, index) => found.group(index) ?? '');
      matches.push({ item, path, text, groups });
    };
    const { root } = item.document;
    if (root) visit(asWritten(root.node), []);
    return matches;
  };
}
