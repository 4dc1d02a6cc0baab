const WEB = /^https?:\/\//i;
const SURELY_REMOTE =
  /^(git::|[a-z][\w+.-]*(:\/\/|::)|[\w.-]+@[\w.-]+[:/]|(github\.com|gitlab\.com|bitbucket\.org)[:/])/i;
const HOST_OR_ROOT = /^(\/|[a-z]:[\\/]|\w[\w-]*(\.[\w-]+)+[:/])/i;
const GIT_MARK = /[^:/]\/\/|\.git([/@?]|$)|\/_git\/|[?&](ref|version)=/;

/** A mistyped folder such as `v1.2/base` must not be taken for a host, so a bare name needs a mark of git. */
export function isAddress(text: string): boolean {
  return SURELY_REMOTE.test(text) || (HOST_OR_ROOT.test(text) && GIT_MARK.test(text));
}

export function isWebAddress(text: string): boolean {
  return WEB.test(text);
}

export function namesDataFile(text: string): boolean {
  return isWebAddress(text) && /^[^?#]*\.(ya?ml|json)([?#]|$)/i.test(text);
}

/** Whether an address may be that of a repository, and so follow a branch. */
export function mayBeInGit(text: string): boolean {
  return isAddress(text) && (!namesDataFile(text) || isInRepository(text));
}

/** Whether only asking can tell if this is a repository or a file, as with `https://example.com/install/latest`. */
export function mayBeFile(text: string): boolean {
  return isWebAddress(text) && !GIT_MARK.test(text);
}

/** An address fit for a message: a login or a signed query may be a secret. */
export function shownAddress(text: string): string {
  return text.replace(/(?<=:\/\/)[^/]*@/, '').replace(/\?.*/s, (query) => {
    const ref = /[?&]((ref|version)=[^&]*)/.exec(query)?.[1];
    return ref ? `?${ref}` : '';
  });
}

/** Whether the address says where a repository ends and a path in it begins. */
export function isInRepository(text: string): boolean {
  return /^[^?]*(\.git\/|[^:/]\/\/)/.test(text);
}
