import { isMap, isScalar, type Scalar, sameValue } from '../../values';
import { linesAbove, linesBelow } from '../comments';
import { type Entry, isBlockScalar, isCollection } from '../nodes';
import { flowTemplate, writeFlowValue } from './flow-writer';
import type { Plan } from './plan';
import { blockScalar, inlineScalar } from './scalar-text';
import type { WriterState } from './writer-state';

/** An entry being written at a column, and the template whose lines can be reused there. */
interface Slot {
  readonly state: WriterState;
  readonly plan: Plan;
  readonly role: Entry['role'];
  readonly column: number;
  readonly template: Entry | undefined;
  /** How far the template's lines move. */
  readonly shift: number;
}

/** An entry of a block collection or a document's root, from its key or dash to the end of its last line. */
export function writeBlockEntry(state: WriterState, plan: Plan, column: number): string {
  const role = column < 0 ? 'root' : plan.key === undefined ? 'item' : 'field';
  const template = reusable(plan, role);
  const slot: Slot = { state, plan, role, column, template, shift: column - (template?.column ?? column) };
  const content = writeContent(slot);
  state.anchored(plan);
  if (template && !plan.below) return content + state.copy(template, template.contentEnd, template.end, slot.shift);
  const below = plan.below ?? (plan.template ? linesBelow(plan.template) : []);
  return content + state.lines(below, role === 'root' ? 0 : column + state.conventions.mapStep());
}

function reusable({ template, key }: Plan, role: Entry['role']): Entry | undefined {
  return template && !template.inFlow && template.role === role && template.key === key ? template : undefined;
}

function writeContent(slot: Slot): string {
  const { state, plan, template, shift } = slot;
  const { value } = plan;
  const comment = state.lineComment(plan);
  if (template && state.fitsWhole(plan, template)) {
    const { start, commentAt, contentEnd } = template;
    if (plan.lineComment === undefined) return state.copy(template, start, contentEnd, shift);
    if (commentAt !== undefined) {
      const commentEnd = commentAt + state.lineComment({ value, template }).length;
      return (
        state.copy(template, start, commentAt, shift) + comment + state.copy(template, commentEnd, contentEnd, shift)
      );
    }
  }
  const alias = state.alias(plan);
  if (alias) return inlineLead(slot) + alias + comment;
  if (isScalar(value)) return writeScalar(slot, value, comment);

  const staysFlow = (flowTemplate(plan) && !plan.block) || state.conventions.jsonIndent !== undefined;
  const children = staysFlow ? [] : state.children(plan);
  if (children.length > 0) return writeCollection(slot, children, comment);
  return inlineLead(slot) + writeFlowValue(state, plan, ' '.repeat(Math.max(0, slot.column)), shift) + comment;
}

/** The key with its colon, or the dash; then the anchor. */
function opening({ state, plan, role, template, shift }: Slot): string {
  const anchor = plan.template?.node.anchor;
  let indicator = { root: '', item: '-', field: `${inlineScalar(plan.key ?? '', undefined, false)}:` }[role];
  if (plan.template?.merges) indicator = '<<:';
  else if (template?.text[template.indicatorEnd - 1] === ':') {
    indicator = state.copy(template, template.start, template.indicatorEnd, shift);
  }
  return anchor ? `${indicator} &${anchor}`.trimStart() : indicator;
}

/** All that stands before a value that is no block collection. */
function inlineLead(slot: Slot): string {
  const { state, plan, template, shift } = slot;
  const node = template?.node;
  const sameType = node && typeof node.value === typeof plan.value;
  if (template && node && node.start < node.end && !(isCollection(node) && !node.flow) && (!node.tag || sameType)) {
    return state.copy(template, template.start, node.start, shift);
  }
  const lead = opening(slot);
  return lead === '' ? '' : `${lead} `;
}

function writeScalar(slot: Slot, value: Scalar, comment: string): string {
  const { state, plan, template, column, shift } = slot;
  const old = plan.template?.node.kind === 'scalar' ? plan.template.node : undefined;
  const unchanged = template && old && !plan.spelling && sameValue(old.value, value);
  if (unchanged && !(state.cautious && isBlockScalar(old))) {
    if (plan.lineComment === undefined) return state.copy(template, template.start, template.contentEnd, shift);
  }
  const spelling = plan.spelling ?? (typeof old?.value === typeof value ? old : undefined);
  const step = (template && blockScalarStep(template)) ?? state.conventions.mapStep();
  const block = state.cautious || column < 0 ? undefined : blockScalar(value, spelling?.style, step);
  if (block) return inlineLead(slot) + block.header + comment + state.lines(block.lines, column + step);
  return inlineLead(slot) + inlineScalar(value, spelling, false) + comment;
}

/** How much deeper than its key a block scalar's lines are indented. */
function blockScalarStep({ text, node, column }: Entry): number | undefined {
  if (node.kind !== 'scalar' || !isBlockScalar(node)) return undefined;
  const written = /\n( +)\S/.exec(text.slice(node.start, node.end))?.[1];
  const content = /^( *)\S/m.exec(node.source)?.[1];
  const step = (written?.length ?? 0) - (content?.length ?? 0) - column;
  return written !== undefined && step > 0 ? step : undefined;
}

function writeCollection(slot: Slot, children: readonly Plan[], comment: string): string {
  const { state, plan, role, column, template, shift } = slot;
  const kind = isMap(plan.value) ? 'map' : 'list';
  const first = template?.node.kind === kind && !template.node.flow ? template.node.entries[0] : undefined;
  if (template && first) {
    const inline = template.commentAt === undefined;
    const opener = state.copy(template, template.start, template.commentAt ?? first.start, shift);
    if (!inline || comment === '')
      return opener + comment + writeEntries(state, children, first.column + shift, inline);
  }
  const { mapStep, listStep } = state.conventions;
  const opener = opening(slot) + comment;
  const inner = role === 'root' ? 0 : column + (role === 'item' ? 2 : kind === 'map' ? mapStep() : listStep());
  if (opener === '' || opener === '-') return (opener && '- ') + writeEntries(state, children, inner, true);
  return opener.trimStart() + writeEntries(state, children, inner, false);
}

/** With `inline`, the first entry continues the current line, as after a dash. */
function writeEntries(state: WriterState, children: readonly Plan[], column: number, inline: boolean): string {
  return children
    .map((child, index) => {
      const gap = gapBefore(state, child, column);
      return (inline && index === 0 ? gap.trimStart() : gap) + writeBlockEntry(state, child, column);
    })
    .join('');
}

function gapBefore(state: WriterState, { template, above }: Plan, column: number): string {
  if (!above && template && !template.inFlow && template.role !== 'root' && template.gapStart < template.start) {
    const indentStart = template.start - template.column;
    // Only whole lines are shifted; the entry's own indentation is exact, even where it had none.
    const lines = state.copy(template, template.gapStart, indentStart, column - template.column);
    return state.gap(lines).replace(/ +$/, '') + ' '.repeat(column);
  }
  return state.lines(above ?? (template ? linesAbove(template) : []), column) + state.newLine(column);
}
