import { expect, it } from 'vitest';
import { byteSize, timeAgo } from './words';

it.each([
  [-5000, 'just now'],
  [59, 'just now'],
  [60, '1 minute ago'],
  [7200, '2 hours ago'],
  [400 * 86_400, '1 year ago'],
])('calls %i seconds ago "%s"', (seconds, words) => {
  expect(timeAgo(0, seconds * 1000)).toBe(words);
});

it('gives sizes in the largest unit that fits', () => {
  expect([1, 999, 1500, 999_999].map(byteSize)).toEqual(['1 byte', '999 bytes', '1.5 kB', '1.0 MB']);
});
