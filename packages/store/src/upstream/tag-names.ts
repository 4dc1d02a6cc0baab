/** A tag such as `apps/web/v2`, `bucket-blueprint-v0.4.5` or `stable`, in its parts. */
export interface TagName {
  /** What comes before the version, without the separator. */
  readonly subject: string;
  /** The numbers, such as `0.4.5`. Empty in a name that is no version. */
  readonly core: string;
  readonly suffix: string;
}

/** The surest sign of a version first, so that `site-1-v2.0` is version 2.0 of `site-1`. */
const SPELLINGS = [/v?(\d+(?:\.\d+)+)/, /v(\d+)/, /(\d+)/].map(
  ({ source }) => new RegExp(`^(?:(.+?)[-_/@])??${source}([-+][^/]*)?$`),
);

const natural = new Intl.Collator('en', { numeric: true });

export function parseTagName(tag: string): TagName {
  for (const spelling of SPELLINGS) {
    const [, subject = '', core, suffix = ''] = spelling.exec(tag) ?? [];
    if (core) return { subject, core, suffix: suffix.replace(/\+.*/, '') };
  }
  const [, subject = '', suffix = tag] = /^(.+)\/([^/]+)$/.exec(tag) ?? /^(.+)[-_@](.+)$/.exec(tag) ?? [];
  return { subject, core: '', suffix };
}

/** Whether a tag names a version, and not a candidate for one such as `v2.0.0-rc.1`. */
export function isReleaseTag(tag: string): boolean {
  const { core, suffix } = parseTagName(tag);
  return core !== '' && !/[a-z]/i.test(suffix);
}

/** Numbers count as numbers, a release follows its pre-releases, and names that are no version come first. */
export function compareTagNames(a: string, b: string): number {
  const [left, right] = [parseTagName(a), parseTagName(b)];
  return (
    natural.compare(left.core, right.core) ||
    Number(left.suffix === '') - Number(right.suffix === '') ||
    natural.compare(left.suffix, right.suffix)
  );
}

/** Whether `a` has a lower version than `b` in one numbering. `v1` and `v3.0.0` are of two, and tell nothing. */
export function isLowerVersion(a: string, b: string): boolean {
  const [left, right] = [parseTagName(a), parseTagName(b)];
  const isOneNumbering = left.subject === right.subject && left.core.includes('.') === right.core.includes('.');
  return isOneNumbering && left.core !== '' && right.core !== '' && compareTagNames(a, b) < 0;
}
