import { useEffect, useEffectEvent } from 'react';
import { repeatsPress } from '../double-press';
import { findShortcut, repeatsWhileHeld, worksWhileTyping } from './keys';

export interface Shortcut {
  /** `j`, `?`, `shift+u`, `mod+s`, `alt+ArrowDown`, or a sequence such as `g i`. Without keys, it is only in the palette. */
  readonly keys?: string;
  readonly label: string;
  readonly run: () => void;
  readonly enabled?: boolean;
  /** For one that writes and then moves on: struck twice in quick succession, it runs once. */
  readonly once?: boolean;
  /** A selector for the places that keep these keys for themselves. */
  readonly exceptIn?: string;
  /** For one that every screen has: a screen that uses the same keys keeps them. */
  readonly yields?: boolean;
}

export interface ShortcutGroup {
  readonly title: string;
  readonly shortcuts: readonly Shortcut[];
}

const mounted = new Set<() => ShortcutGroup>();

/** Offers shortcuts, and lists them in the help and the palette, for as long as the component is on screen. */
export function useShortcuts(title: string, shortcuts: readonly Shortcut[]): void {
  const current = useEffectEvent(() => ({ title, shortcuts: shortcuts.filter(({ enabled }) => enabled !== false) }));
  useEffect(() => {
    const read = (): ShortcutGroup => current();
    mounted.add(read);
    return () => void mounted.delete(read);
  }, []);
}

export function activeShortcuts(): ShortcutGroup[] {
  const groups = [...mounted].map((read) => read());
  const taken = new Set(groups.flatMap(({ shortcuts }) => shortcuts.filter((it) => !it.yields).map((it) => it.keys)));
  return groups.map(({ title, shortcuts }) => ({
    title,
    shortcuts: shortcuts.map((it) => (it.yields && taken.has(it.keys) ? { ...it, keys: undefined } : it)),
  }));
}

export function hasKeys(shortcut: Shortcut): shortcut is Shortcut & { readonly keys: string } {
  return shortcut.keys !== undefined;
}

const sequenceMilliseconds = 1500;

/** Runs shortcuts until the returned function is called. */
export function listenForShortcuts(): () => void {
  let previous: KeyboardEvent | undefined;
  let last: { readonly press: KeyboardEvent; readonly shortcut: Shortcut & { readonly keys: string } } | undefined;
  const onKeyDown = (event: KeyboardEvent): void => {
    const isSingle = last && (event.repeat ? !repeatsWhileHeld(last.shortcut.keys) : last.shortcut.once);
    // Before all else, or a held key would type into the dialog that it opened.
    if (isSingle && repeatsPress(event, last?.press)) {
      take(event);
      return;
    }
    last = undefined;
    // Autofill sends key events that have no key.
    if (!event.key || event.isComposing || document.querySelector('[aria-modal=true], [role=menu]')) return;
    const typing = takesText(event.target as Element);
    const offered = activeShortcuts()
      .flatMap((group) => group.shortcuts)
      .filter(hasKeys)
      .filter(({ exceptIn }) => !exceptIn || !(event.target as Element).closest(exceptIn))
      .filter(({ keys }) => !typing || worksWhileTyping(keys));
    const recent = previous && event.timeStamp - previous.timeStamp < sequenceMilliseconds ? previous : undefined;
    const shortcut = findShortcut(offered, event, recent);
    previous = shortcut || typing ? undefined : event;
    if (!shortcut) return;
    take(event);
    last = { press: event, shortcut };
    shortcut.run();
  };
  // Capturing, or the editor would keep the keys to itself.
  window.addEventListener('keydown', onKeyDown, true);
  return () => window.removeEventListener('keydown', onKeyDown, true);
}

function take(event: KeyboardEvent): void {
  event.preventDefault();
  event.stopPropagation();
}

function takesText(target: Element): boolean {
  if (target.closest('.monaco-editor')) return !target.closest('[data-read-only]') || !!target.closest('.find-widget');
  return target.matches('input:not([type=radio], [type=checkbox]), textarea, select');
}
