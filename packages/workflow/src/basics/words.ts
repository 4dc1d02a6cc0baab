/** The order in which people expect names, with `site-2` before `site-10`. */
export const natural = new Intl.Collator('en', { numeric: true });

export function countOf(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}
