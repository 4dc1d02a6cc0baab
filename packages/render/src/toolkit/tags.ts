/**
 * Whether a tag names a release older than `version`, such as `0.2.0`. A tag like `v0.1` floats to its newest patch.
 * `latest`, `unstable` and any other word are the newest behaviour, and so before nothing.
 */
export function tagIsBefore(tag: string, version: string): boolean {
  const parts = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:[-+].*)?$/.exec(tag)?.slice(1);
  const differences = version.split('.').map((bound, index) => Number(parts?.[index] ?? Infinity) - Number(bound));
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
