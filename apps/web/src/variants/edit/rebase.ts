import { type Files, filesFromTexts, textOf } from '@veranda/krm';
import { describeConflict, mergePackages } from '@veranda/merge';

/** An object's YAML as it is being edited, and as it was when that began. */
export interface Edit {
  readonly base: string;
  readonly text: string;
  /** What the last merge took from this edit against someone else's. */
  readonly overrides?: readonly string[];
}

const FILE = 'object.yaml';

/** The edit as if it had begun from `current`. */
export function rebased({ base, text }: Edit, current: string): Edit {
  const side = (yaml: string): Files => filesFromTexts({ [FILE]: yaml });
  const { files, conflicts } = mergePackages({ base: side(base), upstream: side(current), local: side(text) });
  return {
    base: current,
    text: textOf(files.get(FILE)) ?? text,
    overrides: conflicts.map((conflict) => describeConflict(conflict, { upstream: 'they', local: 'you' })),
  };
}

/** The edit, unless `current` holds all of it: it may have been applied by a page that never saw the answer. */
export function unapplied(edit: Edit, current: string): Edit | undefined {
  if (edit.text === edit.base || edit.text === current) return undefined;
  if (edit.base === current) return edit;
  const { text, overrides } = rebased(edit, current);
  return text === current && overrides?.length === 0 ? undefined : edit;
}
