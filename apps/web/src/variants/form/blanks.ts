import { type FieldPath, listAt, stringAt, type Value, valueAt } from '@veranda/krm';
import { onlyDocument } from './use-object-form';

const inWords = new Intl.ListFormat('en');

/** What a new object's form still lacks. The server would call each an error, which is too harsh for a form half filled. */
export function blanksIn(text: string): string | undefined {
  const value = onlyDocument(text)?.part.document.value;
  if (value === undefined) return undefined;
  const lacks = (...path: FieldPath): boolean => !valueAt(value, path);
  const kind = stringAt(value, 'kind') ?? '';
  const blanks = [
    lacks('metadata', 'name') && 'a name',
    kind.startsWith('PackageVariant') &&
      lacks('spec', 'upstream', 'revision') &&
      lacks('spec', 'upstream', 'workspaceName') &&
      'an upstream revision',
    kind === 'PackageVariant' &&
      (lacks('spec', 'downstream', 'repo') || lacks('spec', 'downstream', 'package')) &&
      'a downstream package',
    listAt(value, 'spec', 'targets').some(listsNothing) && 'repositories for each target',
  ].filter((blank) => blank !== false);
  return blanks.length > 0 ? `It still needs ${inWords.format(blanks)}.` : undefined;
}

function listsNothing(target: Value): boolean {
  return valueAt(target, ['repositories']) !== undefined && listAt(target, 'repositories').length === 0;
}
