export type Texts = Readonly<Record<string, string>>;

/** Which Porch the double plays in a namespace, and which of its faults. Tests may change it at any time. */
export interface Behaviour {
  /** `cr`: versions are commits, and some changes keep them. `db`: every change has a new one, and drafts no commit. */
  cache: 'cr' | 'db';
  /** As up to v4.0.0: hashed names, revisions as strings, no `selfLock`, and no saving after a failed render. */
  old: boolean;
  /** As after v1.5.8: every render leaves the condition `Rendered` in the Kptfile. */
  recordsRender: boolean;
  /** Images that Porch can run although Veranda cannot, each with what it does to the files. Throwing fails it. */
  functions: Record<string, (files: Texts) => Texts>;
  /** A fault of Porch's own, applied to the result of every render. */
  corrupt?: (files: Texts) => Texts;
  /** Requests wait for it, as they would for a slow Porch. */
  delay?: Promise<unknown>;
}

export function currentPorch(): Behaviour {
  return { cache: 'db', old: false, recordsRender: true, functions: {} };
}
