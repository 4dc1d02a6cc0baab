import { type Files, readPackage } from '@veranda/krm';
import { withLocation } from '../protocol/annotations';
import { printResourceList, RESOURCE_LIST } from '../protocol/resource-list';

/** Every resource of a package as one ResourceList, with paths from its root: what `kpt fn sink` and `eval` read. */
export function resourceListOutput(files: Files): string {
  const { resources } = readPackage(files);
  const counts = new Map<string, number>();
  const items = resources.map(({ file, value }) => {
    const index = counts.get(file) ?? 0;
    counts.set(file, index + 1);
    return withLocation(value, file, index);
  });
  return printResourceList({ ...RESOURCE_LIST, items }, resources);
}
