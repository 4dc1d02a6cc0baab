import { type Conflict, maskedConflict } from '@veranda/api';

export type SideLabels = Readonly<Record<keyof Conflict['sides'], string>>;

const SIDES = ['base', 'upstream', 'local'] as const;
const INDENT = '      ';

/** Where it is, what happened, and what each side holds. A terminal's output is often kept, so it shows no secret. */
export function conflictText(given: Conflict, labels: SideLabels, name?: string): string {
  const { file, resource, field, summary, sides, hunks } = given.secret ? maskedConflict(given) : given;
  const line = sides.local.place?.line;
  const place = [name, line ? `${file}:${line}` : file, resource, field].filter(Boolean).join('  ');
  // Of a long text, only the lines that clash.
  const clashes = hunks?.flatMap((hunk) => ('merged' in hunk ? [] : hunk));
  const held = SIDES.map((side) => {
    const text = clashes?.length ? clashes.map((hunk) => hunk[side]).join('…\n') : sides[side].text;
    const lines = sides[side].present ? text.trimEnd().split(/\r?\n/) : ['(absent)'];
    return `  ${side} (${labels[side]}):${lines.length > 1 ? ['', ...lines].join(`\n${INDENT}`) : ` ${lines.join('')}`}`;
  });
  return [place, `  ${summary}`, ...held].join('\n');
}
