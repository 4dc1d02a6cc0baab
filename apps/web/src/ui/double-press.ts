/** As long as most systems allow between the clicks of a double click. */
const DOUBLE_PRESS_MILLISECONDS = 500;

const CONTROLS = 'a, button, summary, label, [role=menuitem], [role=option], [role=treeitem], [role=tab]';
const WRITING_AREAS = '.monaco-editor, textarea';

type Press = Pick<KeyboardEvent, 'key' | 'repeat' | 'timeStamp'>;

/** Whether a key is held down, or is struck again too soon for its user to have seen what it did. */
export function repeatsPress(press: Press, previous: Press | undefined): boolean {
  if (press.key !== previous?.key) return false;
  return press.repeat || press.timeStamp - previous.timeStamp < DOUBLE_PRESS_MILLISECONDS;
}

/**
 * Makes a double click, or Enter or Space struck twice, act once. The second press is stopped at the window, since
 * by then another button may stand in the place of the first. A control that is meant to be pressed in quick
 * succession, such as "Next", is marked `data-repeats`; with the value `keys`, only the keyboard may repeat it.
 */
export function ignoreDoublePresses(): () => void {
  const stopping = new AbortController();
  const options = { capture: true, signal: stopping.signal };
  ignoreSecondClicks(options);
  ignoreSecondKeys(options);
  return () => stopping.abort();
}

function ignoreSecondClicks(options: AddEventListenerOptions): void {
  let first: { readonly isControl: boolean; readonly area: Element | null } | undefined;
  const areaOf = (event: Event): Element | null =>
    within(
      event,
      `${WRITING_AREAS}, input:not([type=checkbox], [type=radio]), [data-repeats]:not([data-repeats=keys])`,
    );
  const isSecond = (event: MouseEvent): boolean => event.detail > 1 && !(first?.area && first.area === areaOf(event));
  const onMouseDown = (event: MouseEvent): void => {
    if (event.detail <= 1) first = { isControl: within(event, CONTROLS) !== null, area: areaOf(event) };
    // On text it selects a word. After a control, it would take the focus from what that opened, or close it.
    else if (first?.isControl && isSecond(event)) stop(event);
  };
  window.addEventListener('mousedown', onMouseDown, options);
  window.addEventListener('click', (event) => isSecond(event) && stop(event), options);
}

function ignoreSecondKeys(options: AddEventListenerOptions): void {
  let previous: KeyboardEvent | undefined;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (['Control', 'Meta'].includes(event.key)) return;
    if (repeatsPress(event, previous)) stop(event);
    else previous = activates(event) ? event : undefined;
  };
  window.addEventListener('keydown', onKeyDown, options);
  for (const type of ['pointerdown', 'beforeinput']) {
    const forget = (event: Event): void => {
      // Enter in a one-line field announces a line break, though it types none.
      if ((event as InputEvent).inputType !== 'insertLineBreak') previous = undefined;
    };
    window.addEventListener(type, forget, options);
  }
}

function activates(event: KeyboardEvent): boolean {
  if (event.isComposing || within(event, '[data-repeats]')) return false;
  if (event.key === ' ') return within(event, 'button') !== null;
  return event.key === 'Enter' && (event.ctrlKey || event.metaKey || !within(event, WRITING_AREAS));
}

function within({ target }: Event, selector: string): Element | null {
  return target instanceof Element ? target.closest(selector) : null;
}

function stop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
