import { groupBy, stringifyYaml, type Value } from '@veranda/krm';
import { formatSteps, type PathStep } from '@veranda/merge';
import type { ImageChange, TargetChange } from '@veranda/targets';
import { countOf } from '../../basics/words';

// An impact in words, for a terminal and for a pull request. Secret values are masked, and users' text stays text.

/** GitHub takes 65,536 characters in a comment. */
const MOST_CHARACTERS = 60_000;
const MOST_NAMED = 20;
const MOST_LINES_OF_VALUE = 40;
const MASK = '‹secret›';

/** What is said of a group. Those of the HTTP API have it too. */
interface ImpactGroup extends Pick<TargetChange, 'status' | 'isWorse'> {
  readonly targets: readonly { readonly name: string }[];
  readonly reason: string | null | undefined;
  readonly images: readonly ImageChange[];
  readonly changes: readonly FieldChange[];
}

interface FieldChange {
  readonly change: 'added' | 'removed' | 'changed' | 'moved' | 'reordered';
  readonly file: string;
  readonly resource?: string | null | undefined;
  readonly path: readonly unknown[];
  readonly before?: unknown;
  readonly after?: unknown;
  readonly secret?: boolean | undefined;
}

/** Without what a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, '\uFFFD');
}

export function impactAsText(groups: readonly ImpactGroup[]): string {
  const parts = groups.map((group) =>
    [`${titleOfGroup(group)}:`, ...group.targets.map(({ name }) => `  ${name}`), '', ...linesOf(group), ''].join('\n'),
  );
  return printable([...parts, `${headlineOf(groups)}\n`].join('\n'));
}

export function impactAsMarkdown(groups: readonly ImpactGroup[], most = MOST_CHARACTERS): string {
  let text = `### ${headlineOf(groups)}\n`;
  for (const [at, group] of groups.entries()) {
    const names = group.targets.slice(0, MOST_NAMED).map(({ name }) => name);
    const more = group.targets.length > MOST_NAMED ? [`and ${group.targets.length - MOST_NAMED} more`] : [];
    const head = `\n<details${at < 3 ? ' open' : ''}><summary>${titleOfGroup(group)}</summary>\n\n${fenced([...names, ...more].join('\n'), 'text')}`;
    // Each group gets its share of what is left, so that one large change does not hide the others.
    const room = Math.max(1000, (most - text.length) / Math.min(groups.length - at, 10)) - head.length;
    const lines = linesOf(group).join('\n');
    const shown =
      lines.length > room
        ? `${lines.slice(0, Math.max(0, room)).replace(/\n[^\n]*$/, '')}\n… and more. Run veranda diff to see all.`
        : lines;
    const section = `${head}${fenced(shown, 'diff')}</details>\n`;
    if (text.length + section.length > most - 100)
      return `${text}\nAnd ${countOf(groups.length - at, 'more group')}. Run \`veranda diff\` to see all.\n`;
    text += section;
  }
  return text;
}

/** Nothing in a code block is a link, a mention or HTML, and no line of this one can close it. */
export function fenced(text: string, language: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}${language}\n${printable(text)}\n${fence}\n\n`;
}

function headlineOf(groups: readonly ImpactGroup[]): string {
  const counts = [...groupBy(groups, ({ status }) => status)].map(([status, same]) => ({
    status,
    count: same.flatMap(({ targets }) => targets).length,
  }));
  return counts.length === 0
    ? 'No target changes'
    : counts.map(({ status, count }, at) => `${at === 0 ? countOf(count, 'target') : count} ${status}`).join(', ');
}

function titleOfGroup({ targets, status, isWorse }: ImpactGroup): string {
  const words = {
    changed: targets.length > 1 ? 'changed in the same way' : 'changed',
    added: 'added',
    removed: 'removed',
    failed: isWorse ? 'failed' : 'failed, as before',
    incomplete: 'incomplete',
  };
  return `${countOf(targets.length, 'target')} ${words[status]}`;
}

function linesOf({ reason, images, changes }: ImpactGroup): string[] {
  return [
    ...(reason ? reason.split('\n').map((line) => `! ${line}`) : []),
    ...images.map(
      ({ resource, container, before, after }) =>
        `@ ${resource} ${container}: ${before ?? 'none'} → ${after ?? 'none'}`,
    ),
    ...changeLines(changes),
  ];
}

/** Each resource, with the fields that change in it. */
export function changeLines(changes: readonly FieldChange[]): string[] {
  const signs = { added: '+', removed: '-', changed: '~', moved: '~', reordered: '~' };
  const marked = (sign: string, lines: readonly string[]): string[] =>
    [...lines.slice(0, MOST_LINES_OF_VALUE), ...(lines.length > MOST_LINES_OF_VALUE ? ['…'] : [])].map(
      (line) => `${sign}     ${line}`,
    );
  const fieldLines = ({ path, before, after, secret }: FieldChange): string[] => {
    const [was, now] = [before, after].map((value) =>
      value === undefined ? [] : secret ? [MASK] : textLinesOf(value as Value),
    ) as [string[], string[]];
    // Of a file in a ConfigMap, or a list without keys, only the lines from the first that differs to the last.
    if (!secret) {
      while (was.length > 0 && was[0] === now[0]) for (const lines of [was, now]) lines.shift();
      while (was.length > 0 && was.at(-1) === now.at(-1)) for (const lines of [was, now]) lines.pop();
    }
    // The entry of a plain list is known by its value.
    const field = formatSteps((secret ? path.filter((step) => typeof step === 'string') : path) as PathStep[]);
    return [`    ${field}`, ...marked('-', was), ...marked('+', now)];
  };
  return [...groupBy(changes, ({ file, resource }) => `${file} ${resource}`).values()].flatMap((own) => {
    const [first] = own;
    if (!first) return [];
    const name = first.resource ?? first.file;
    return first.path.length === 0 ? [`${signs[first.change]} ${name}`] : [`~ ${name}`, ...own.flatMap(fieldLines)];
  });
}

function textLinesOf(value: Value): string[] {
  return (typeof value === 'string' && value.includes('\n') ? value : stringifyYaml(value)).trimEnd().split('\n');
}
