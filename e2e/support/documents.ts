import { parseYaml } from '@veranda/krm';

export function documentsOf(text: string): unknown[] {
  return parseYaml(text).parts.flatMap(({ document }) => (document.root ? [document.value] : []));
}
