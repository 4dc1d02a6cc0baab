import { VerandaError } from '@veranda/krm';

/** Whether a text names one version, whose chart is taken never to change. */
export function isExactVersion(text: string | undefined): text is string {
  return /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/.test(text ?? '');
}

/** The version that Helm would take. Its ranges may have commas, and one pre-release in a range admits them all. */
export async function pickVersion(
  offered: readonly string[],
  wanted: string | undefined,
  chart: string,
): Promise<string> {
  if (wanted && offered.includes(wanted)) return wanted;
  const { default: maxSatisfying } = await import('semver/ranges/max-satisfying.js');
  const range = (wanted || '*').replaceAll(',', ' ');
  const found = maxSatisfying([...offered], range, { loose: true, includePrerelease: /\d-\w/.test(range) });
  if (found !== null) return found;
  const others =
    offered.length > 0
      ? `It has ${offered.slice(0, 5).join(', ')}${offered.length > 5 ? ' and more' : ''}.`
      : 'Check its name.';
  throw new VerandaError('not-found', 'no-such-chart', `${chart} has no version ${range}. ${others}`);
}
