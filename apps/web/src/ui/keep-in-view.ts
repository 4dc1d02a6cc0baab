/** A ref for the current row, which keys can move off the screen. */
export function keepInView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
