import { hasCode, VerandaError } from '@veranda/krm';
import type { GitCache } from '@veranda/store';

/** Hosts hide a private repository in several ways, and an SSH address counts as a bad one. */
const MAY_NEED_SIGN_IN = [
  'missing-credentials',
  'bad-credentials',
  'repository-not-found',
  'redirected',
  'bad-address',
];

/** Reads only what anyone can. What it cannot read may well exist, so that is no fault of the files that name it. */
export function withoutSignIn(git: Pick<GitCache, 'checkout'>): Pick<GitCache, 'checkout'> {
  return {
    checkout: (source, options) =>
      git.checkout(source, { ...options, isAnonymous: true }).catch((error: unknown) => {
        if (!MAY_NEED_SIGN_IN.some((code) => hasCode(error, code))) throw error;
        throw new VerandaError('forbidden', 'needs-sign-in', `${source.repo} cannot be read without signing in.`);
      }),
  };
}
