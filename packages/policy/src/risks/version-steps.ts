import semver from 'semver';

interface Version {
  readonly numbers: readonly number[];
  /** What follows them, such as `-alpine` or `-rc.1`. */
  readonly rest: string;
  readonly hasV: boolean;
  /** Whether it stands for any later one too. */
  readonly isRange: boolean;
}

/** From here on, a first number is a year, a date or a count of builds. */
const LEAST_DATE = 1000;
const PREVIEW = /^-(alpha|beta|rc)(?![a-z])/i;

/**
 * What is risky about going from one tag to another. A tag that is one bare number is mostly a build's, so it counts only
 * with a `v`, with a variant's name, or where `countsMajors` says that such numbers are versions.
 */
export function stepBetween(
  from: string,
  to: string,
  countsMajors: boolean,
): 'major-version' | 'downgrade' | undefined {
  const [was, now] = [versionIn(from), versionIn(to)];
  if (from === to || !was || !now) return undefined;
  const isVersion = ({ numbers: [major = 0, minor], rest, hasV }: Version): boolean =>
    minor !== undefined || (major < 100 && (rest === '' ? hasV || countsMajors : /^-[a-z]*[g-z]{2}/.test(rest)));
  if (!isVersion(was) || !isVersion(now)) return undefined;
  const [oldMajor = 0, major = 0] = [was.numbers[0], now.numbers[0]];
  // A project that turns to dates, or from them, says nothing by that.
  if (oldMajor >= LEAST_DATE !== major >= LEAST_DATE) return undefined;
  if (major > oldMajor) return major < LEAST_DATE ? 'major-version' : undefined;
  if (now.isRange) return major < oldMajor && !/^>[^<]*$/.test(to) ? 'downgrade' : undefined;
  // `1.27` is the latest `1.27.x`, so only the numbers that both have are compared.
  const step = now.numbers.map((number, at) => number - (was.numbers[at] ?? number)).find((it) => it !== 0) ?? 0;
  const isPreviewOfSame =
    step === 0 && was.numbers.length === now.numbers.length && was.rest === '' && PREVIEW.test(now.rest);
  return step < 0 || (isPreviewOfSame && !was.isRange) ? 'downgrade' : undefined;
}

function versionIn(tag: string): Version | undefined {
  if (tag.length > 128) return undefined;
  const [, v, numbers, rest = ''] = /^(v?)(\d+(?:\.\d+)*)([-+_].*)?$/.exec(tag) ?? [];
  if (numbers) return { numbers: numbers.split('.').map(Number), rest, hasV: v === 'v', isRange: false };
  const least = /^[\^~>=]|\.[x*]$/.test(tag) && semver.validRange(tag) ? semver.minVersion(tag) : null;
  return least ? { numbers: [least.major, least.minor, least.patch], rest: '', hasV: false, isRange: true } : undefined;
}
