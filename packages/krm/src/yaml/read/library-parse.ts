import { Composer, CST, Lexer, Parser, YAMLParseError } from 'yaml';
import type { Syntax } from './syntax';
import { MAX_DEPTH } from './tree-builder';

// Scalars are resolved and duplicate keys found by the tree builder; the library's own check is quadratic.
const OPTIONS = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false } as const;
/** Beside the open collections, the parser's stack holds the document and a scalar. */
const MAX_STACK = MAX_DEPTH + 3;

/** The library's `parseDocument`, but it stops where nesting passes the limit: the rest would cost 700 times its size. */
export function parseWithLibrary(text: string): Syntax | YAMLParseError | null {
  try {
    const [first, second] = new Composer(OPTIONS).compose(shallowTokens(text), true, text.length);
    const extra = second && new YAMLParseError([second.range[0], second.range[1]], 'MULTIPLE_DOCS', '');
    return first?.errors[0] ?? extra ?? first?.contents ?? null;
  } catch (error) {
    if (error instanceof YAMLParseError) return error;
    throw error;
  }
}

function* shallowTokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of lexemesOf(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_STACK)
      throw new YAMLParseError([parser.offset, parser.offset], 'RESOURCE_EXHAUSTION', '');
  }
  yield* parser.end();
}

/**
 * The library takes the indentation of a line like `#note` for that of the content, though not of `# note`. A plain
 * scalar below it would then swallow the entries that follow.
 */
function* lexemesOf(text: string): Generator<string> {
  const lexer = new Lexer();
  const state = lexer as unknown as { indentNext: number };
  let [beforeLine, previous] = [undefined as number | undefined, ''];
  for (const lexeme of lexer.lex(text)) {
    const type = previous === CST.SCALAR ? 'scalar' : CST.tokenType(lexeme);
    if (type === 'comment') state.indentNext = beforeLine ?? state.indentNext;
    if (type !== 'space') beforeLine = type === 'newline' ? state.indentNext : undefined;
    previous = lexeme;
    yield lexeme;
  }
}
