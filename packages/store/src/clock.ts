/** `Date` is one. Tests pass one that they move. */
export interface Clock {
  /** In milliseconds since 1970. */
  now(): number;
}
