const LONGEST_TITLE = 250;
/** The prefixes by which GitLab, and Gitea unless told otherwise, know a draft. */
const DRAFT = /^(?:[[(](?:draft|wip)[\])]|(?:draft|wip)(?::|\s-\s|$))/i;

/** At most `length` UTF-16 units, and no half of a character. */
export function cut(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** One line that every host takes, and that none reads as the mark of a draft. */
export function plainTitle(title: string): string {
  const line = cut(title.replace(/[\s\p{Cc}]+/gu, ' ').trim(), LONGEST_TITLE);
  return DRAFT.test(line) ? `“${line}”` : line;
}

/** GitLab runs a line that starts with a slash as a command. A space of no width before it keeps it text. */
export function withoutQuickActions(body: string): string {
  // GitLab drops carriage returns before it looks, so they must not hide a command here.
  return body.replace(/(?![\n\t])\p{Cc}/gu, '').replace(/^([ \t]*)(?=\/\p{L})/gmu, '$1\u200B');
}
