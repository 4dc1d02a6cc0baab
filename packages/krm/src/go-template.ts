export type Term =
  | { readonly kind: 'literal'; readonly value: string | number | boolean }
  /** `.`, `.key`, `$name` or `$.key`. The dot is the variable `.`. */
  | { readonly kind: 'variable'; readonly name: string; readonly keys: readonly string[] }
  | { readonly kind: 'function'; readonly name: string }
  | { readonly kind: 'group'; readonly commands: readonly Command[] };

export type Command = readonly Term[];

export interface Action {
  readonly kind: 'print' | 'if' | 'with' | 'range';
  readonly line: number;
  readonly variables: readonly string[];
  /** Whether the variables are declared with `:=`, rather than assigned with `=`. */
  readonly declares: boolean;
  readonly commands: readonly Command[];
  readonly body: Piece[];
  readonly otherwise: Piece[];
}

export type Piece = string | Action;

export class TemplateError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

const MAX_DEPTH = 100;
const TOKEN = /\s*(\/\*[\s\S]*?\*\/|"(?:[^"\\\n]|\\.)*"|`[^`]*`|:=|[=|(),]|-?\d+|[$.\p{L}_][.\p{L}\p{N}_]*)/uy;
const CLOSING = /\s*\}\}|\s+-\}\}\s*/y;

/** Parses Go's text/template, without `define`, `template`, `block`, `break` and `continue`. */
export function parseTemplate(text: string): Piece[] {
  const top: Piece[] = [];
  /** `chained`: it began with `else if`, so one `end` closes it and the block before it. */
  const open: { action: Action; pieces: Piece[]; chained: boolean }[] = [];
  for (const part of split(text)) {
    const block = open.at(-1);
    if (typeof part === 'string') {
      (block?.pieces ?? top).push(part);
      continue;
    }
    const { line, tokens } = part;
    const closes = tokens[0] === 'end' || tokens[0] === 'else' ? tokens.shift() : undefined;
    if (closes && (!block || (closes === 'else' && block.pieces === block.action.otherwise))) {
      throw new TemplateError(`\`${closes}\` has no \`if\`, \`with\` or \`range\` before it`, line);
    }
    if (closes === 'end') while (open.pop()?.chained);
    else if (closes && block) block.pieces = block.action.otherwise;
    if (closes && tokens.length === 0) continue;
    const action = parseAction(tokens, line);
    if (closes && (closes === 'end' || action.kind === 'print'))
      throw new TemplateError(`\`${closes}\` takes no value`, line);
    (block?.pieces ?? top).push(action);
    if (action.kind !== 'print') open.push({ action, pieces: action.body, chained: closes !== undefined });
    if (open.length > MAX_DEPTH) throw new TemplateError(`blocks are nested more than ${MAX_DEPTH} deep`, line);
  }
  const [unclosed] = open;
  if (unclosed) throw new TemplateError(`\`${unclosed.action.kind}\` has no \`{{end}}\``, unclosed.action.line);
  return top;
}

function* split(text: string): Generator<string | { line: number; tokens: string[] }> {
  let [at, line, counted] = [0, 1, 0];
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const found = pattern.exec(text);
    if (found) at = pattern.lastIndex;
    return found;
  };
  for (let start = text.indexOf('{{'); start !== -1; start = text.indexOf('{{', at)) {
    const trims = /^-\s/.test(text.slice(start + 2, start + 4));
    yield trims ? text.slice(at, start).trimEnd() : text.slice(at, start);
    line += text.slice(counted, start).split('\n').length - 1;
    [counted, at] = [start, start + (trims ? 3 : 2)];
    const tokens: string[] = [];
    while (!take(CLOSING)) {
      const token = take(TOKEN)?.[1];
      if (token === undefined) {
        throw new TemplateError(
          'this action cannot be read. Close it with `}}`, and write a key with a dash as `index . "a-b"`',
          line,
        );
      }
      tokens.push(token);
    }
    if (tokens.length !== 1 || !tokens[0]?.startsWith('/*')) yield { line, tokens };
  }
  yield text.slice(at);
}

function parseAction(tokens: string[], line: number): Action {
  const kind = (['if', 'with', 'range'] as const).find((word) => word === tokens[0]) ?? 'print';
  if (kind !== 'print') tokens.shift();
  const sign = tokens.findIndex((token) => token === ':=' || token === '=');
  const declares = tokens[sign] === ':=';
  const variables = tokens.splice(0, sign + 1).filter((token) => token.startsWith('$'));
  const commands = parseCommands(tokens.reverse(), line, 0);
  return { kind, line, variables, declares, commands, body: [], otherwise: [] };
}

/** Takes tokens from the end of `rest`, up to the bracket that closes this depth. */
function parseCommands(rest: string[], line: number, depth: number): Command[] {
  if (depth > MAX_DEPTH) throw new TemplateError(`brackets are nested more than ${MAX_DEPTH} deep`, line);
  const commands: Term[][] = [[]];
  for (let token = rest.pop(); token !== (depth > 0 ? ')' : undefined); token = rest.pop()) {
    if (token === undefined || token === ')') throw new TemplateError('its brackets do not match', line);
    if (token === '|') commands.push([]);
    else if (token === '(') commands.at(-1)?.push({ kind: 'group', commands: parseCommands(rest, line, depth + 1) });
    else commands.at(-1)?.push(parseTerm(token, line));
  }
  if (commands.some((command) => command.length === 0)) throw new TemplateError('a value is missing', line);
  return commands;
}

function parseTerm(token: string, line: number): Term {
  if (token.startsWith('`')) return { kind: 'literal', value: token.slice(1, -1) };
  if (/^[$.]/.test(token)) {
    const [name, ...keys] = token.split('.');
    return { kind: 'variable', name: name || '.', keys: keys.filter((key) => key !== '') };
  }
  if (!/^["\d-]|^(true|false)$/.test(token)) return { kind: 'function', name: token };
  try {
    return { kind: 'literal', value: JSON.parse(token) };
  } catch {
    throw new TemplateError(`${token} is not supported. Use plain digits, and the escapes of JSON`, line);
  }
}
