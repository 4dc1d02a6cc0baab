import { VerandaError } from '../../errors';
import { append } from '../../groups';
import { type FieldPath, sameValue, type Value } from '../../values';
import type { Entry, YamlDocument } from '../nodes';
import { parseDocument } from '../read/parse-document';
import { writeBlockEntry } from './block-writer';
import { childPlans, type Plan, type Presentation } from './plan';
import { WriterState } from './writer-state';

export interface FieldPresentation extends Presentation {
  /** In the new value. */
  readonly path: FieldPath;
  /** Text to reuse for the field, as when it has moved. */
  readonly template?: Entry;
}

/** The document that says `value` and keeps every byte of `document` that it can. */
export function editDocument(
  document: YamlDocument,
  value: Value,
  presentations: readonly FieldPresentation[] = [],
): YamlDocument {
  if (presentations.length === 0 && sameValue(document.value, value)) return document;
  return writeDocument(present({ value, template: document.root }, presentations, 0));
}

export function stringifyYaml(value: Value): string {
  return writeDocument({ value }).text;
}

/** Writes a plan, then reads the text back: a result that does not say the plan's value is never returned. */
export function writeDocument(plan: Plan): YamlDocument {
  const home = plan.template?.role === 'root' ? plan.template : undefined;
  let fault = '';
  for (const cautious of [false, true]) {
    const document = parseDocument(write(new WriterState(home, cautious), plan, home));
    if (sameValue(document.value, plan.value)) return document;
    fault = document.fault?.message ?? 'it would change other data';
  }
  throw new VerandaError('invalid', 'unwritable-yaml', `This change cannot be written into the file's YAML: ${fault}.`);
}

function write(state: WriterState, plan: Plan, home: Entry | undefined): string {
  const { lineEnd } = state.conventions;
  const header = plan.above?.map((line) => line + lineEnd).join('');
  const written = home?.text.slice(0, home.start) ?? '';
  const indent = written.slice(written.lastIndexOf('\n') + 1);
  const trailer = home ? state.gap(home.text.slice(home.end)) : lineEnd;
  return (header === undefined ? written : header + indent) + writeBlockEntry(state, plan, -1) + trailer;
}

function present(plan: Plan, presentations: readonly FieldPresentation[], depth: number): Plan {
  let result = plan;
  const below = new Map<string | number, FieldPresentation[]>();
  for (const presentation of presentations) {
    const { path, ...here } = presentation;
    const step = path[depth];
    if (step === undefined) result = { ...result, ...here };
    else append(below, step, presentation);
  }
  if (below.size === 0) return result;
  const children = childPlans(plan).map((child, index) =>
    present(child, below.get(child.key ?? index) ?? [], depth + 1),
  );
  return { ...result, children };
}
