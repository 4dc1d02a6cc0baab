import { expect, it } from 'vitest';
import { repeatsPress } from './double-press';

const press = (key: string, timeStamp: number, repeat = false) => ({ key, timeStamp, repeat });

it.each([
  ['the same key at once', press('Enter', 1150), true],
  ['the same key, held for long', press('Enter', 9000, true), true],
  ['the same key after a look at the screen', press('Enter', 1600), false],
  ['another key at once', press('u', 1010), false],
])('tells whether %s repeats a press', (_name, second, expected) => {
  expect(repeatsPress(second, press('Enter', 1000))).toBe(expected);
  expect(repeatsPress(second, undefined)).toBe(false);
});
