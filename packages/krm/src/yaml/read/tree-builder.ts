import type { Scalar } from 'yaml';
import { remembered } from '../../remembered';
import { setField, type Value, type ValueMap } from '../../values';
import {
  type AliasNode,
  type CollectionNode,
  type Entry,
  isBlockScalar,
  isCollection,
  type ScalarNode,
  type ScalarStyle,
  type YamlDocument,
  type YamlNode,
} from '../nodes';
import { readScalar } from '../scalars';
import { lineEndAt, lineStartAt, skip, skipTrivia } from '../scan';
import { flowTail, skipCommentsBelow, skipProperties, startOfFirstKey } from './extents';
import { inheritedFields } from './merge-keys';
import { type AliasSyntax, type CollectionSyntax, kindOf, type ScalarSyntax, type Syntax } from './syntax';

export const MAX_DEPTH = 200;
/** Aliases may make a document this many times larger than its text. */
const MAX_EXPANSION = 100;

const BLOCK_HEADER = /[|>][-+\d]*/y;
const STYLES: Record<Scalar.Type, ScalarStyle> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_LITERAL: 'literal',
  BLOCK_FOLDED: 'folded',
};

export class MalformedYaml extends Error {
  constructor(
    readonly offset: number,
    message: string,
    /** Whether its line may show a cause that the user would know better. */
    readonly mayBeDisguised = false,
  ) {
    super(message);
  }
}

/** What is known of an entry before its value is read. */
export type EntryHead = Pick<
  Entry,
  'role' | 'key' | 'merges' | 'inFlow' | 'gapStart' | 'start' | 'indicatorEnd' | 'column'
>;

/** Of a node with its aliases expanded: the characters of its data, and the levels below it. */
interface Bulk {
  readonly size: number;
  readonly height: number;
}

/** Turns the parser's nodes into entries that know their exact text. */
export class TreeBuilder {
  entryCount = 0;
  private anchors: Map<string, YamlNode> | undefined;
  /** Characters of data that aliases stand for so far. */
  private expansion = 0;

  private readonly hasCommentLines: boolean;

  constructor(private readonly text: string) {
    this.hasCommentLines = /\n[ \t\r]*#/.test(text);
  }

  /** `read` is given the offset of the document's first token. */
  document(read: (start: number) => YamlNode): YamlDocument {
    const { text } = this;
    const start = skipTrivia(text, 0);
    const root = this.entry(
      {
        role: 'root',
        key: undefined,
        merges: false,
        inFlow: false,
        gapStart: 0,
        start,
        indicatorEnd: start,
        column: -1,
      },
      read(start),
    );
    return { text, root, value: root.node.value, fault: undefined, entryCount: this.entryCount };
  }

  entry({ role, key, merges, inFlow, gapStart, start, indicatorEnd, column }: EntryHead, node: YamlNode): Entry {
    const { text } = this;
    this.entryCount++;
    let commentAt: number | undefined = node.end;
    let contentEnd = node.end;
    if (inFlow) ({ commentAt, end: contentEnd } = flowTail(text, node.end));
    else if (isCollection(node) && !node.flow) {
      if (node.entries[0]?.gapStart === node.start) commentAt = undefined;
      else commentAt = node.anchor || node.tag ? skipProperties(text, indicatorEnd, node.start) : indicatorEnd;
    } else if (isBlockScalar(node)) commentAt = skip(BLOCK_HEADER, text, node.start);
    else contentEnd = lineEndAt(text, node.end);
    const end = inFlow || !this.hasCommentLines ? contentEnd : skipCommentsBelow(text, contentEnd, column);
    return { text, role, key, merges, inFlow, node, gapStart, start, indicatorEnd, commentAt, contentEnd, end, column };
  }

  /** The value that follows the indicator which ends at `after`. */
  node(parsed: Syntax | null, after: number, depth: number): YamlNode {
    checkDepth(depth, after);
    const kind = parsed ? kindOf(parsed) : 'scalar';
    if (kind === 'scalar') return this.anchored(this.scalar(parsed as ScalarSyntax | null, after));
    if (kind === 'alias') return this.alias(parsed as AliasSyntax, depth);
    return this.anchored(this.collection(parsed as CollectionSyntax, kind, after, depth + 1));
  }

  /** Lets later aliases find a node. */
  anchored(node: YamlNode): YamlNode {
    if (node.anchor) this.anchors = (this.anchors ?? new Map()).set(node.anchor, node);
    return node;
  }

  private scalar(parsed: ScalarSyntax | null, after: number): ScalarNode {
    const { anchor, tag, type = 'PLAIN', source = '' } = parsed ?? {};
    let start = parsed?.range[0] ?? after;
    let end = parsed?.range[1] ?? after;
    // The parser puts an empty value wherever the next token starts, and ends a block scalar after its line break.
    if (start === end) start = end = anchor || tag ? skipProperties(this.text, after, start) : after;
    else if (this.text[end - 1] === '\n') end -= this.text[end - 2] === '\r' ? 2 : 1;
    const style = STYLES[type];
    const value = readScalar({ source, style }, tag);
    return { kind: 'scalar', start, end, anchor, tag, linked: anchor !== undefined, source, style, value };
  }

  private alias({ source: name, range: [start, end] }: AliasSyntax, depth: number): AliasNode {
    const target = this.anchors?.get(name);
    if (!target) {
      throw new MalformedYaml(start, `*${name} has no anchor &${name} before it. Quote it if the * is meant as text`);
    }
    const { size, height } = bulkOfAnchored(target);
    checkDepth(depth + height, start);
    this.expansion += size;
    if (this.expansion > this.text.length * MAX_EXPANSION) {
      throw new MalformedYaml(start, `Aliases expand to more than ${MAX_EXPANSION} times the text. Use fewer of them`);
    }
    return {
      kind: 'alias',
      start,
      end,
      anchor: undefined,
      tag: undefined,
      linked: true,
      name,
      target,
      value: target.value,
    };
  }

  private collection(parsed: CollectionSyntax, kind: 'map' | 'list', after: number, depth: number): CollectionNode {
    const { text } = this;
    const { anchor, tag, flow: inFlow = false } = parsed;
    let start = parsed.range[0];
    let end = parsed.range[1];
    let gapStart = start;
    if (!inFlow) {
      const first = parsed.items[0];
      if (first && 'key' in first) start = startOfFirstKey(text, first.key.range[0]);
      const opened = anchor || tag ? skipProperties(text, after, start) : after;
      gapStart = Math.min(start, lineEndAt(text, opened));
    } else if (text[start] === (kind === 'map' ? '{' : '[')) gapStart++;

    const entries = parsed.items.map((item, index): Entry => {
      // Each part of the syntax goes once it is read, so that a long document is never in memory twice.
      (parsed.items as unknown[])[index] = undefined;
      const at = skipTrivia(text, gapStart);
      const column = !inFlow || text.slice(gapStart, at).includes('\n') ? at - lineStartAt(text, at) : 0;
      const { role, key, merges, indicatorEnd } =
        'key' in item
          ? this.key(item.key, at, depth)
          : ({ role: 'item', key: undefined, merges: false, indicatorEnd: inFlow ? at : at + 1 } as const);
      const head = { role, key, merges, inFlow, gapStart, start: at, indicatorEnd, column };
      const entry = this.entry(head, this.node('key' in item ? item.value : item, indicatorEnd, depth));
      gapStart = entry.end;
      return entry;
    });
    if (!inFlow) end = gapStart;
    return collectionOf({ kind, start, end, anchor, tag, flow: inFlow, entries });
  }

  private key(parsed: Syntax, start: number, depth: number): Pick<Entry, 'role' | 'key' | 'merges' | 'indicatorEnd'> {
    if (parsed.kind === 'scalar') {
      // The scanner's keys have no anchor or tag, and only spaces lie before their colon.
      const { source, type, range } = parsed as ScalarSyntax;
      const indicatorEnd = this.text.indexOf(':', range[1]) + 1;
      return { role: 'field', key: source, merges: source === '<<' && type === 'PLAIN', indicatorEnd };
    }
    const written = this.node(parsed, start, depth);
    const node = written.kind === 'alias' ? written.target : written;
    if (node.kind !== 'scalar')
      throw new MalformedYaml(start, 'A key must be a plain value, not a map or a list', true);
    if (node.source.includes('\uFEFF')) throw new MalformedYaml(start, 'This key holds a byte order mark', true);
    const next = skipTrivia(this.text, written.end);
    const indicatorEnd = this.text[next] === ':' ? next + 1 : written.end;
    return { role: 'field', key: node.source, merges: node.source === '<<' && node.style === 'plain', indicatorEnd };
  }
}

export function collectionOf(parts: Omit<CollectionNode, 'linked' | 'value'>): CollectionNode {
  const { kind, start, end, anchor, tag, flow, entries } = parts;
  const value = kind === 'map' ? mapValue(entries) : entries.map(valueIn);
  Object.freeze(value);
  const linked = anchor !== undefined || entries.some(isLinked);
  return { kind, start, end, anchor, tag, linked, flow, entries, value };
}

const valueIn = (entry: Entry): Value => entry.node.value;
const isLinked = (entry: Entry): boolean => entry.node.linked;

function mapValue(entries: readonly Entry[]): ValueMap {
  const map: ValueMap = {};
  let inherited: [string, Value][] | undefined;
  // Until V8 has optimised this, an iterator costs as much as the loop's work.
  for (let index = 0; index < entries.length; index++) {
    const { key = '', merges, node, start } = entries[index] as Entry;
    if (merges) {
      const fields = inheritedFields(node.value);
      if (!fields) throw new MalformedYaml(start, '<< takes a map or a list of maps');
      inherited ??= [];
      for (const field of Object.entries(fields)) inherited.push(field);
    } else if (Object.hasOwn(map, key)) {
      throw new MalformedYaml(start, `The key \`${key}\` appears twice in this map. Keep one of them`);
    } else setField(map, key, node.value);
  }
  if (inherited) for (const [key, value] of inherited) if (!Object.hasOwn(map, key)) setField(map, key, value);
  return map;
}

function checkDepth(depth: number, offset: number): void {
  if (depth > MAX_DEPTH) throw new MalformedYaml(offset, `The data is nested more than ${MAX_DEPTH} levels deep`);
}

const bulkOfAnchored = remembered(bulkOf);

function bulkOf(node: YamlNode): Bulk {
  if (node.kind === 'alias') return bulkOfAnchored(node.target);
  if (node.kind === 'scalar') return { size: node.source.length + 1, height: 0 };
  let [size, height] = [1, 0];
  for (const { key = '', node: child } of node.entries) {
    const bulk = child.anchor ? bulkOfAnchored(child) : bulkOf(child);
    size += key.length + bulk.size;
    height = Math.max(height, bulk.height + 1);
  }
  return { size, height };
}
