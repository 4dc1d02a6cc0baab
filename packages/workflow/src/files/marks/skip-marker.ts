import { lineEndOf, parseYaml } from '@veranda/krm';

/** Argo CD 3.1 and later skips a file that holds these words anywhere. */
export const SKIP_FILE = '+argocd:skip-file-rendering';

export const SKIP_MARKER = `# ${SKIP_FILE} (added by Veranda: this file is not deployed)`;
const MARKER_LINE = /(?<=^\uFEFF?)# \+argocd:skip-file-rendering \(added by Veranda: [^\r\n]*\)(?:\r?\n|$)/gm;

/** In the first document that holds something, since kpt's render drops a comment that is a document of its own. */
export function withSkipMarker(text: string): string {
  if (text.includes(SKIP_FILE)) return text;
  const { parts, byteOrderMark } = parseYaml(text);
  const first = parts.find(({ document }) => document.root ?? document.fault);
  const at = first?.separator.endsWith('\n') ? first.offset : byteOrderMark.length;
  return text.slice(0, at) + SKIP_MARKER + lineEndOf(text) + text.slice(at);
}

export function withoutSkipMarker(text: string): string {
  return text.replace(MARKER_LINE, '');
}
