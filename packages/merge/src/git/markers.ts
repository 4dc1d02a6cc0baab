import type { Hunk, Sides } from '../model';

export interface MarkerStyle {
  readonly size: number;
  readonly labels: Sides<string>;
  /** As in git's styles `diff3` and `zdiff3`. */
  readonly showsBase: boolean;
}

/** Writes hunks as git does, with local as "ours". */
export function withMarkers(hunks: readonly Hunk[], { size, labels, showsBase }: MarkerStyle): string {
  const sample = hunks.map((hunk) => ('merged' in hunk ? hunk.merged : hunk.local + hunk.upstream)).join('');
  const lineEnd = sample[sample.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
  const section = (sign: string, label: string, text = ''): string =>
    `${sign.repeat(size)}${label && ` ${label}`}${lineEnd}${text}${text === '' || text.endsWith('\n') ? '' : lineEnd}`;
  const marked = ({ base, upstream, local }: Sides<string>): string =>
    section('<', labels.local, local) +
    (showsBase ? section('|', labels.base, base) : '') +
    section('=', '', upstream) +
    section('>', labels.upstream);
  return hunks.map((hunk) => ('merged' in hunk ? hunk.merged : marked(hunk))).join('');
}
