export type Severity = 'error' | 'warning' | 'info';

/** Something wrong in a package, returned as data so that the rest of the package still opens. */
export interface Problem {
  readonly code: string;
  readonly severity: Severity;
  readonly message: string;
  readonly file: string;
  /** Lines and columns count from 1. */
  readonly line: number;
  readonly column?: number;
  readonly fix?: Fix;
}

/** A repair: `text` replaces the characters of the file from `start` to `end`, counted in UTF-16 units. */
export interface Fix {
  readonly title: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function isError(problem: { readonly severity: Severity }): boolean {
  return problem.severity === 'error';
}

export function formatProblem({ file, line, message }: Problem): string {
  return `${file}:${line}: ${message}`;
}
