/** A `margin` is text of the old value that lies outside the pattern; it may be empty, and is dropped. */
export interface Segment {
  readonly kind: 'text' | 'slot' | 'margin';
  /** For a slot, the name of its setter. */
  readonly text: string;
}

export function parsePattern(pattern: string): Segment[] {
  return pattern
    .split(/\$\{([^{}]*)\}/)
    .map((text, index): Segment => ({ kind: index % 2 === 0 ? 'text' : 'slot', text }))
    .filter(({ kind, text }) => kind === 'slot' || text !== '');
}

export function slotsOf(segments: readonly Segment[]): string[] {
  return [...new Set(segments.filter(({ kind }) => kind === 'slot').map(({ text }) => text))];
}

/** As in kpt, a pattern that begins or ends with text need not reach the ends of the old value. */
export function withMargins(segments: readonly Segment[]): Segment[] {
  const margin = (edge: Segment | undefined): Segment[] =>
    edge?.kind === 'text' ? [{ kind: 'margin', text: '' }] : [];
  return [...margin(segments[0]), ...segments, ...margin(segments.at(-1))];
}
