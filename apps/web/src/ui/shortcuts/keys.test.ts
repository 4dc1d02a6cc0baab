import { expect, it } from 'vitest';
import { findShortcut, isPress, keyCaps, worksWhileTyping } from './keys';

const press = (key, more = {}) => ({
  key,
  code: '',
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  ...more,
});

it.each([
  ['j', press('j'), true],
  ['j', press('J', { shiftKey: true }), false],
  ['j', press('j', { ctrlKey: true }), false],
  ['shift+p', press('P', { shiftKey: true }), true],
  ['?', press('?', { shiftKey: true }), true],
  ['/', press('/', { shiftKey: true }), true],
  ['mod+s', press('s', { metaKey: true }), true],
  ['alt+u', press('¨', { altKey: true, code: 'KeyU' }), true],
  ['alt+ArrowDown', press('ArrowDown', { altKey: true, code: 'ArrowDown' }), true],
])('matches %s against %j: %s', (chord, event, matches) => {
  expect(isPress(chord, event)).toBe(matches);
});

it('prefers a sequence to its last key', () => {
  const shortcuts = [{ keys: 'i' }, { keys: 'g i' }];
  expect(findShortcut(shortcuts, press('i'), press('g'))).toBe(shortcuts[1]);
  expect(findShortcut(shortcuts, press('i'), press('x'))).toBe(shortcuts[0]);
  expect(findShortcut(shortcuts, press('g'), undefined)).toBeUndefined();
});

it('leaves keys that type to the writer', () => {
  expect(['f', 'shift+p', 'g i', 'mod+s', 'F2'].filter(worksWhileTyping)).toEqual(['mod+s', 'F2']);
});

it("names keys as the user's keyboard does", () => {
  expect([keyCaps('mod+s', true), keyCaps('alt+ArrowUp', false)]).toEqual([
    ['⌘', 'S'],
    ['Alt', '↑'],
  ]);
});
