import { useShortcuts } from '../shortcuts/use-shortcuts';

/** Moves the focus among the links marked `data-row-link`, so that Enter opens a row as it does any link. */
export function focusRow(step: 1 | -1): void {
  const links = [...document.querySelectorAll<HTMLElement>('[data-row-link]')];
  const index = links.findIndex((link) => link.closest('tr, li')?.contains(document.activeElement));
  links[index < 0 ? 0 : index + step]?.focus();
}

export function useRowKeys(): void {
  useShortcuts('Lists', [
    { keys: 'j', label: 'Next row', run: () => focusRow(1) },
    { keys: 'k', label: 'Previous row', run: () => focusRow(-1) },
  ]);
}
