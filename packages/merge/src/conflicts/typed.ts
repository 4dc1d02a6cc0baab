import { parseYaml, positionAt, type YamlDocument } from '@veranda/krm';
import type { Verdict } from './ledger';

export type TypedVerdict = Exclude<Verdict, { take: string }>;

export function typedText(verdict: TypedVerdict): string {
  return 'text' in verdict ? verdict.text : verdict.yaml;
}

/** The YAML that was typed, or undefined if it is blank, which deletes. */
export function typedDocument(verdict: TypedVerdict): YamlDocument | undefined {
  const text = typedText(verdict);
  const parts = parseYaml(text.endsWith('\n') ? text : `${text}\n`).parts;
  const [part, second] = parts.filter(({ document }) => document.text.trim() !== '');
  if (!part) return undefined;
  const { fault, root } = part.document;
  if (second) verdict.refuse('A second document starts here. Type only one', second.line - 1);
  if (fault) verdict.refuse(fault.message, Math.min(positionAt(part, fault.offset).line, text.split('\n').length));
  if (!root) verdict.refuse('There are only comments. Add a value, or leave the text blank to delete it', 1);
  return part.document;
}
