import {
  cloneValue,
  editDocument,
  ensureMap,
  type Files,
  listAt,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import { replaceDocuments } from '../../control/documents';
import { readIntentions, type Variant } from '../intentions';
import { REMOVED, readPins, readRemoved, setPins } from './pins';

/** The control files without one variant. The other members of its set stay as they are. */
export function withoutVariant(files: Files, variant: Variant): Files {
  const { object, name } = variant;
  if (object.role === 'variant') return replaceDocuments(files, [[object, null]]);
  const edited = (edit: (set: ValueMap) => void): Files => {
    const set = cloneValue(object.value);
    setPins(set, new Map([...(readPins(set) ?? [])].filter(([member]) => member !== name)));
    edit(set);
    return replaceDocuments(files, [[object, editDocument(object.document, set)]]);
  };
  if (listAt(object.value, 'spec', 'targets').some((target) => listAt(target, 'repositories').length > 0)) {
    const unlisted = edited((set) => unlist(set, variant));
    const [before, after] = [readIntentions(files).variants, readIntentions(unlisted)];
    const isOnlyChange = [...before.values()].every(
      (other) => after.variants.get(other.name)?.digest === (other.name === name ? undefined : other.digest),
    );
    if (isOnlyChange && !after.invalid.has(object.key)) return unlisted;
  }
  // A selector or an expression yields it, or it is the last that the set lists.
  return edited((set) => {
    ensureMap(set, 'metadata', 'annotations')[REMOVED] = `${[...readRemoved(set), name].sort().join('\n')}\n`;
  });
}

function unlist(set: ValueMap, { spec: { upstream, downstream } }: Variant): void {
  const withoutPackage = (entry: Value): Value[] => {
    if (stringAt(entry, 'name') !== downstream.repo) return [entry];
    const names = listAt(entry, 'packageNames');
    if (names.length === 0) return upstream.package === downstream.package ? [] : [entry];
    const packageNames = names.filter((name) => name !== downstream.package);
    return packageNames.length > 0 ? [{ ...(entry as ValueMap), packageNames }] : [];
  };
  ensureMap(set, 'spec').targets = listAt(set, 'spec', 'targets').flatMap((target) => {
    const listed = listAt(target, 'repositories');
    if (listed.length === 0) return [target];
    const repositories = listed.flatMap(withoutPackage);
    return repositories.length > 0 ? [{ ...(target as ValueMap), repositories }] : [];
  });
}
