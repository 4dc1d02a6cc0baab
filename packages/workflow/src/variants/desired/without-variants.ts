import {
  cloneValue,
  editResource,
  ensureMap,
  type Files,
  groupBy,
  listAt,
  replaceResources,
  stringAt,
  type Value,
  type ValueMap,
  type YamlDocument,
} from '@veranda/krm';
import type { ControlObject } from '../objects/control-object';
import { REMOVED, readPins, readRemoved, setPins } from '../sets/pins';
import { readDesiredState, type Variant } from './desired-state';

/** The control files without some variants. The other members of their sets stay as they are. */
export function withoutVariants(files: Files, names: ReadonlySet<string>): Files {
  const going = [...names].flatMap((name) => readDesiredState(files).variants.get(name) ?? []);
  return replaceResources(
    files,
    [...groupBy(going, ({ object }) => object)].map(([object, members]) => [
      object,
      object.role === 'set' ? withoutMembers(files, object, members) : null,
    ]),
  );
}

function withoutMembers(files: Files, object: ControlObject, members: readonly Variant[]): YamlDocument {
  const names = new Set(members.map(({ name }) => name));
  const edited = (edit: (set: ValueMap) => void): YamlDocument => {
    const set = cloneValue(object.value);
    setPins(set, new Map([...(readPins(set) ?? [])].filter(([member]) => !names.has(member))));
    edit(set);
    return editResource(object.document, set);
  };
  const unlisted = edited((set) => {
    for (const member of members) unlist(set, member);
  });
  const after = readDesiredState(replaceResources(files, [[object, unlisted]]));
  const isOnlyChange = [...readDesiredState(files).variants.values()].every(
    ({ name, digest }) => after.variants.get(name)?.digest === (names.has(name) ? undefined : digest),
  );
  if (isOnlyChange && !after.invalid.has(object.key)) return unlisted;
  // A selector or an expression yields one of them, or the set would be left without a target.
  return edited((set) => {
    ensureMap(set, 'metadata', 'annotations')[REMOVED] = `${[...readRemoved(set), ...names].sort().join('\n')}\n`;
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
