export type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

/** Whether a press is the one written as `j`, `?`, `shift+u`, `mod+s` or `alt+ArrowDown`. Mod is Ctrl or Command. */
export function isPress(chord: string, press: KeyPress): boolean {
  const parts = chord.toLowerCase().split('+');
  const key = parts.pop() ?? '';
  // Whether a symbol or a digit takes Shift depends on the keyboard's layout.
  const shiftMatters = key.length > 1 || /[a-z]/.test(key);
  // On a Mac, Alt turns letters and digits into other characters.
  const typed = press.altKey ? press.code.replace(/^(Key|Digit)/, '') : press.key;
  return (
    (key === typed.toLowerCase() || key === press.key.toLowerCase()) &&
    parts.includes('mod') === (press.ctrlKey || press.metaKey) &&
    parts.includes('alt') === press.altKey &&
    (!shiftMatters || parts.includes('shift') === press.shiftKey)
  );
}

/** The shortcut that a press completes. A sequence such as `g p` wins over its last key alone. */
export function findShortcut<Shortcut extends { readonly keys: string }>(
  shortcuts: readonly Shortcut[],
  press: KeyPress,
  previous: KeyPress | undefined,
): Shortcut | undefined {
  const completesSequence = ({ keys }: Shortcut): boolean => {
    const [first = '', second] = keys.split(' ');
    return second !== undefined && previous !== undefined && isPress(first, previous) && isPress(second, press);
  };
  return shortcuts.find(completesSequence) ?? shortcuts.find(({ keys }) => isPress(keys, press));
}

/** Those that type no character, and so cannot get in a writer's way. */
export function worksWhileTyping(keys: string): boolean {
  return /^(mod|alt)\+|^(shift\+)?F\d/i.test(keys);
}

/** Only those that step through a list or a history go on while their key is held. */
export function repeatsWhileHeld(keys: string): boolean {
  return /^(shift\+)?[jk]$|^mod\+(shift\+)?z$/.test(keys);
}

/** What is printed on the keys of a chord. */
export function keyCaps(chord: string, isMac: boolean): string[] {
  const arrows = { arrowup: '↑', arrowdown: '↓', arrowleft: '←', arrowright: '→' };
  const caps: Record<string, string> = { ...arrows, ...(isMac ? { mod: '⌘', alt: '⌥' } : { mod: 'Ctrl' }) };
  return chord.split('+').map((key) => caps[key.toLowerCase()] ?? key.charAt(0).toUpperCase() + key.slice(1));
}
