import { isAlias, isMap, isScalar, type ParsedNode, type Scalar } from 'yaml';

interface SyntaxBase {
  /** Its start and end in the text. */
  readonly range: readonly [number, number, ...number[]];
  readonly anchor?: string | undefined;
  readonly tag?: string | undefined;
}

export interface ScalarSyntax extends SyntaxBase {
  readonly type?: Scalar.Type;
  readonly source: string;
}

export interface AliasSyntax extends SyntaxBase {
  readonly source: string;
}

export interface PairSyntax {
  readonly key: Syntax;
  readonly value: Syntax | null;
}

export interface CollectionSyntax extends SyntaxBase {
  readonly flow?: boolean;
  readonly items: readonly (PairSyntax | Syntax)[];
}

export type SyntaxKind = 'scalar' | 'alias' | 'map' | 'list';

/** As much of the library's nodes as the tree builder reads. The quick scanner makes the same for what is no block. */
export type Syntax = (ScalarSyntax | AliasSyntax | CollectionSyntax) & { readonly kind?: SyntaxKind };

export function kindOf(node: Syntax): SyntaxKind {
  if (node.kind) return node.kind;
  const parsed = node as ParsedNode;
  if (isScalar(parsed)) return 'scalar';
  if (isAlias(parsed)) return 'alias';
  return isMap(parsed) ? 'map' : 'list';
}
