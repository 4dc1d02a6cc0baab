import {
  type CollectionNode,
  childOf,
  type FieldPath,
  isCollection,
  lineCommentOf,
  remembered,
  type ScalarNode,
  type YamlDocument,
  type YamlNode,
} from '@veranda/krm';

const MARK = '# kpt-set: ';

export interface MarkedField {
  readonly path: FieldPath;
  readonly node: ScalarNode | CollectionNode;
  /** The comment after `kpt-set: `. */
  readonly pattern: string;
}

/** The scalars and lists with a setter comment, in the order of the text. An alias is marked as its anchor is. */
export const markedFields = remembered((document: YamlDocument): readonly MarkedField[] =>
  document.text.includes(MARK) ? findMarks(document) : [],
);

function findMarks({ root }: YamlDocument): MarkedField[] {
  const fields: MarkedField[] = [];
  const patterns = new Map<YamlNode, string>();
  const visit = (written: YamlNode, path: FieldPath, isHidden: (key: string) => boolean): void => {
    const parent = resolve(written);
    if (!isCollection(parent)) return;
    for (const [index, entry] of parent.entries.entries()) {
      const node = resolve(entry.node);
      if (entry.merges) {
        const merged = node.kind === 'list' ? node.entries.map((item) => item.node) : [node];
        for (const [rank, map] of merged.entries()) {
          const stronger = [parent, ...merged.slice(0, rank).map(resolve)];
          visit(map, path, (key) => isHidden(key) || stronger.some((other) => childOf(other, key)));
        }
      } else if (entry.key === undefined || !isHidden(entry.key)) {
        const comment = lineCommentOf(entry);
        if (comment.startsWith(MARK)) patterns.set(entry.node, comment.slice(MARK.length).trim());
        const pattern = patterns.get(entry.node) ?? patterns.get(node);
        const fieldPath = [...path, entry.key ?? index];
        if (pattern !== undefined && node.kind !== 'map') fields.push({ path: fieldPath, node, pattern });
        visit(node, fieldPath, nothingHidden);
      }
    }
  };
  if (root) visit(root.node, [], nothingHidden);
  return fields;
}

function nothingHidden(): boolean {
  return false;
}

function resolve(node: YamlNode): ScalarNode | CollectionNode {
  return node.kind === 'alias' ? resolve(node.target) : node;
}
