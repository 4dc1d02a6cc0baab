/** "1 file", "2 files". */
export function countOf(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? singular : plural}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1000) return countOf(bytes, 'byte');
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}

const relative = new Intl.RelativeTimeFormat('en');
const units = [
  ['year', 365 * 86_400_000],
  ['month', 30 * 86_400_000],
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** A time in the future is another machine's clock running ahead, and so is "just now" too. */
export function timeAgo(then: number, now: number): string {
  const unit = units.find(([, length]) => now - then >= length);
  return unit ? relative.format(-Math.floor((now - then) / unit[1]), unit[0]) : 'just now';
}

/** Whether each word of a query occurs in a text, in any order and case. */
export function hasWords(text: string, query: string): boolean {
  const words = query.toLowerCase().split(/\s+/);
  return words.every((word) => text.toLowerCase().includes(word));
}

/** "45 s", "2 min 5 s", "1 h 30 min". */
export function secondsInWords(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor((seconds % 3600) / 60)];
  const parts = [
    hours > 0 && `${hours} h`,
    minutes > 0 && `${minutes} min`,
    hours === 0 && seconds % 60 > 0 && `${seconds % 60} s`,
  ];
  return parts.filter(Boolean).join(' ') || '0 s';
}
