/** Tells the token of `veranda login` from others, also for a scanner of leaked secrets. */
export const TERMINAL_TOKEN_PREFIX = 'veranda_';
