/** How to sign in to the API of a repository's host. */
export interface ApiAccess {
  /** Names the account, so that those who share one also share its rate limit. It is no secret. */
  readonly account: string;
  readonly token: string;
  /** Goes with a password. A token needs none. */
  readonly username?: string | undefined;
  /** The host's web address, such as `https://git.example.com`, where the repository's own does not tell it. */
  readonly server?: string | undefined;
  /** A certificate authority to trust there, in PEM format. */
  readonly ca?: string | undefined;
}
