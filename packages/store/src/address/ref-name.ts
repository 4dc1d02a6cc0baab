const FORBIDDEN = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|^@$|^-|\.$/u;

/** The rules of `git check-ref-format`, and no leading dash, so that a name is never taken for an option. */
export function isRefName(name: string): boolean {
  const isSegment = (segment: string): boolean => segment !== '' && !/^\.|\.lock$/.test(segment);
  return !FORBIDDEN.test(name) && name.split('/').every(isSegment);
}

export function isObjectId(text: string): boolean {
  return /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}
