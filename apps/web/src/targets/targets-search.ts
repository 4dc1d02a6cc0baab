export interface TargetsSearch {
  q?: string;
  /** The grid, unless another is named. */
  part?: 'graph' | 'compare';
  /** What the grid's columns are, if not environments. */
  by?: 'cluster';
  /** Whose graph is shown. */
  application?: string;
  /** The targets to compare, each by `keyOf`. */
  from?: string;
  to?: string;
  view?: 'split' | 'inline';
}
