import { printable } from '@veranda/workflow';

const BAR = 20;
/** In a log, each change is a line, so they are kept apart. */
const LOG_MS = 2000;

/** One line on stderr that says how far long work has come. */
export class Progress {
  private shown = '';
  private shownAt = Number.NEGATIVE_INFINITY;

  show(words: string, counts?: { readonly done: number; readonly total: number }): void {
    const { isTTY, columns } = process.stderr;
    const full = counts && Math.floor((BAR * counts.done) / Math.max(counts.total, 1));
    const bar = isTTY && full !== undefined ? `${'█'.repeat(full).padEnd(BAR, '░')} ` : '';
    const line = printable(`${bar}${counts ? `${counts.done}/${counts.total}  ` : ''}${words}`).replace(/\s/g, ' ');
    if (line === this.shown || (!isTTY && Date.now() - this.shownAt < LOG_MS)) return;
    [this.shown, this.shownAt] = [line, Date.now()];
    process.stderr.write(isTTY ? `\r\x1b[K${line.slice(0, (columns || 80) - 1)}` : `${line}\n`);
  }

  end(): void {
    if (process.stderr.isTTY && this.shown) process.stderr.write('\r\x1b[K');
    this.shown = '';
  }
}

/** For one request that may take long. A log gets no line for it. */
export function during<Result>(words: string, work: Promise<Result>): Promise<Result> {
  const progress = new Progress();
  if (process.stderr.isTTY) progress.show(`${words}…`);
  return work.finally(() => progress.end());
}
