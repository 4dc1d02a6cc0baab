import { type Functions, fail, Opaque } from '@veranda/cel';
import semver, { type SemVer } from 'semver';
import { comparisons, parsers } from './parsers';

class Version extends Opaque {
  readonly type = 'Semver';

  constructor(readonly parsed: SemVer) {
    super();
  }

  equals(other: this): boolean {
    return this.parsed.compare(other.parsed) === 0;
  }
}

function read(given: string, isLoose = false): Version | undefined {
  const text = isLoose ? normalized(given.slice(0, 300)) : given;
  const parsed = /^\d\S*$/.test(text) ? semver.parse(text) : null;
  return parsed ? new Version(parsed) : undefined;
}

/** `v1.02` is `1.2.0`. */
function normalized(text: string): string {
  const parts = text.replace(/^v/, '').split('.');
  while (parts.length < 3) parts.push('0');
  return parts.map((part, at) => (at < 3 ? part.replace(/^0+(?=\d)/, '') : part)).join('.');
}

const fault = (text: string): string =>
  text.split('.').length < 3 ? 'No Major.Minor.Patch elements found' : `${JSON.stringify(text)} is no semantic version`;

export const VERSIONS: Functions = {
  ...parsers('semver(string): Semver', 'isSemver', read, fault),
  ...comparisons('Semver', (a: Version, b: Version) => a.parsed.compare(b.parsed)),
  'semver(string, bool): Semver': (text: string, isLoose: boolean) => read(text, isLoose) ?? fail(fault(text)),
  'isSemver(string, bool): bool': (text: string, isLoose: boolean) => read(text, isLoose) !== undefined,
  'Semver.major(): int': ({ parsed }: Version) => parsed.major,
  'Semver.minor(): int': ({ parsed }: Version) => parsed.minor,
  'Semver.patch(): int': ({ parsed }: Version) => parsed.patch,
};
