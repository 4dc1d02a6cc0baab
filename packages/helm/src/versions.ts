import { VerandaError } from '@veranda/krm';

/** Whether a text names one version, whose chart is taken never to change. */
export function isExactVersion(text: string | undefined): text is string {
  return /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/.test(text ?? '');
}

const EXCLUSION = /!=\s*(\S+)/g;

/** The version that Helm would take. Its ranges may have commas and `!=`, and one pre-release in a range admits them all. */
export async function pickVersion(
  offered: readonly string[],
  wanted: string | undefined,
  chart: string,
): Promise<string> {
  if (wanted && offered.includes(wanted)) return wanted;
  const [{ default: satisfies }, { default: rcompare }] = await Promise.all([
    import('semver/functions/satisfies.js'),
    import('semver/functions/rcompare.js'),
  ]);
  const choices = (wanted || '*')
    .replaceAll(',', ' ')
    .replace(/=([<>])/g, '$1=')
    .split('||');
  const fits = (version: string): boolean =>
    choices.some((range) => {
      const isIn = (part: string): boolean =>
        satisfies(inFull(version), part, { loose: true, includePrerelease: /\d-\w/.test(range) });
      return isIn(range.replace(EXCLUSION, '*')) && ![...range.matchAll(EXCLUSION)].some(([, not = '']) => isIn(not));
    });
  const [found] = offered.filter(fits).sort((a, b) => rcompare(inFull(a), inFull(b), { loose: true }));
  if (found !== undefined) return found;
  const others =
    offered.length > 0
      ? `It has ${offered.slice(0, 5).join(', ')}${offered.length > 5 ? ' and more' : ''}.`
      : 'Check its name.';
  throw new VerandaError('not-found', 'no-such-chart', `${chart} has no version ${wanted || '*'}. ${others}`);
}

/** Helm reads `1.2` as `1.2.0`. */
function inFull(version: string): string {
  return version.replace(/^(v?\d+)(\.\d+)?(?=$|[-+])/, (_short, major: string, minor = '.0') => `${major}${minor}.0`);
}
