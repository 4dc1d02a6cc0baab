import type { SyntaxFault } from '../nodes';

const DISGUISES: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'This line is a Markdown code fence. Remove it, and the one that closes it'],
  [/^<{7} /m, 'This is a conflict marker from git. Keep one side, and remove the markers'],
  [
    /^[ -]*(\w[\w./-]*:)?[^\S\t\n\r \uFEFF]/m,
    'This line holds a no-break or wide space, as text from a web page may. Replace it with a plain space',
  ],
  [/^[ -]*\w[\w./-]*\uFF1A/m, 'This key ends with a full-width colon. Replace it with ": "'],
];

/** Kubernetes ends a line there and the library does not, so a comment would swallow the data after it. */
export function loneCarriageReturn(text: string): SyntaxFault | undefined {
  const offset = text.search(/\r(?!\n)/);
  if (offset < 0) return undefined;
  return { offset, message: 'Lines end with a carriage return alone. Save the file with LF or CRLF line ends' };
}

/** For text that does not parse: a cause that the parser's own words would not lead the user to. */
export function disguisedFault(text: string, faultEnd: number): SyntaxFault | undefined {
  // What comes after the fault's line cannot have caused it.
  const lineEnd = text.indexOf('\n', faultEnd);
  const upToFault = lineEnd < 0 ? text : text.slice(0, lineEnd + 1);
  for (const [pattern, message] of DISGUISES) {
    const offset = upToFault.search(pattern);
    if (offset >= 0) return { offset, message };
  }
  return undefined;
}
