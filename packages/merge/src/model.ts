import type { Files, Scalar, Value } from '@veranda/krm';

export type Side = 'base' | 'upstream' | 'local';
export type Sides<T> = Readonly<Record<Side, T>>;

/**
 * A map key, or the key fields that pick a list entry, such as `{name: 'app'}`.
 * A member of a set is `{value: 'get'}`, and an entry of a list without a key is `{index: 0}`.
 */
export type PathStep = string | Readonly<Record<string, Scalar>>;

/** Where something is in a package, in terms that survive moves and reformatting. */
export interface Subject {
  /** The path in local, or else in upstream. For a whole subpackage, its folder. */
  readonly file: string;
  /** `Kind/name`, or null in a file that holds no resource. */
  readonly resource: string | null;
  /** Empty for the whole resource or file. */
  readonly path: readonly PathStep[];
}

/** Lines of one side's file, from 1 and inclusive. */
export interface Place {
  readonly file: string;
  readonly line: number;
  readonly endLine: number;
}

/**
 * Against the pipeline: put the value into its setter, take the setter's comment off the field, or exclude the resource
 * from the function. Against kustomize: list the file, or leave out the change that overrides the value.
 */
export type RemedyKind = 'setter' | 'unmark' | 'exclude' | 'list' | 'revert' | 'drop';

export type Resolution =
  /** `remedy` says how to keep a value that the pipeline would overwrite. By default it is the first that works. */
  | { readonly take: 'local' | 'upstream' | 'both'; readonly remedy?: RemedyKind }
  /** The value at the conflict's path, or the whole resource, with any comments. Blank text deletes it. */
  | { readonly yaml: string }
  /** A multi-line string or a text file, as it is. */
  | { readonly text: string };

/** Lines that merged, or lines that both sides changed. Joined in order, a choice from each gives the whole text. */
export type Hunk = { readonly merged: string } | Sides<string>;

export interface ConflictSide {
  /** Whether this side has the thing at all; null is a value. */
  readonly present: boolean;
  /** Its text without key or indentation: what to type to get this side. Empty if absent or binary. */
  readonly text: string;
  /** Its lines; if it is absent, those of the nearest thing around it, when there is one. */
  readonly place: Place | null;
}

export interface Conflict extends Subject {
  /** The same for the same three sources, whatever has been resolved. */
  readonly id: string;
  /** What is in dispute. `text` is a multi-line string or a text file; `location` is the file that a resource is in. */
  readonly kind: 'field' | 'resource' | 'text' | 'binary' | 'comment' | 'location' | 'subpackage';
  /**
   * Set when the values below are not the data at the path: they are a list's keys in their `order`, a file's `mode`,
   * or the `shape` of a path, which is "file" or "folder".
   */
  readonly aspect?: 'order' | 'mode' | 'shape';
  /** The data on each side; undefined where it is absent or binary. For a `comment` its text, for a `location` the file. */
  readonly base: Value | undefined;
  readonly upstream: Value | undefined;
  readonly local: Value | undefined;
  readonly sides: Sides<ConflictSide>;
  /** For `text` that all sides but the base have. */
  readonly hunks?: readonly Hunk[];
  /** For a list, or a map or string that is decided as one: the things in it that the sides disagree on. */
  readonly clashes?: readonly Conflict[];
  /** Why the sides cannot be merged, where their values do not show it. A sentence without its full stop. */
  readonly reason?: string;
  /** Which resolutions have a meaning here, besides taking a side. */
  readonly canKeepBoth: boolean;
  readonly canType: 'yaml' | 'text' | null;
  /** Equal across packages when the resource's upstream identity, the path and the three values are. */
  readonly signature: string;
  readonly resolution: Resolution | null;
  /** Set if one side holds what a person wrote or chose, and the other what the pipeline makes of that. */
  readonly overwrite?: Overwriting;
  /** Set by whoever knows that its values are secret, as a setter's may be. Its description then quotes none. */
  readonly secret?: boolean;
  /** Set where the sides are people. */
  readonly authors?: Readonly<Record<'upstream' | 'local', string>>;
}

export interface Overwriting {
  /** The person's side. */
  readonly side: 'upstream' | 'local';
  readonly by: 'pipeline' | 'build' | 'injection';
  /** The function that overwrites it, such as `set-labels`, and the setters that it uses there. */
  readonly function: string;
  readonly setters: readonly string[];
}

/** One difference between two packages. */
export interface Change extends Subject {
  readonly change: 'added' | 'removed' | 'changed' | 'moved' | 'reordered';
  /** Set when `before` and `after` are the comments on the thing, or a file's mode, and not its data. */
  readonly aspect?: 'comment' | 'mode';
  /** For `moved`, the two file paths. Undefined where absent, and for files that hold no data. */
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  /** Such as a number that became a string. */
  readonly typeChanged: boolean;
  /** In the newer package, or in the older one for a removal. */
  readonly place: Place | null;
}

/** Something merged that deserves a look, such as two appends to a list whose order matters. */
export interface Notice extends Subject {
  readonly message: string;
}

export interface MergeOptions {
  /** By conflict id. One that cannot be applied is refused with the code `bad-resolution`. */
  readonly resolutions?: Readonly<Record<string, Resolution>>;
  /** What the result holds at a conflict without a resolution. The default is local. */
  readonly prefer?: 'local' | 'upstream';
  /**
   * For a merge that a draft stored before lists without a key, strings and `List`s were merged by their parts. It
   * asks the same questions as then, so that its resolutions and the draft's files still fit.
   */
  readonly coarse?: boolean;
}

export interface MergeResult {
  readonly files: Files;
  /** Resolved ones too, ordered by file and position. */
  readonly conflicts: readonly Conflict[];
  readonly notices: readonly Notice[];
}

export interface StrategyResult extends MergeResult {
  /** The local edits that `files` lacks; after a refusal, those that stand in the way. */
  readonly discarded: readonly Change[];
  readonly refusal?: string;
}
