/** `*` for any characters and `?` for one, slashes included. It takes time in proportion to the two lengths. */
export function matchesGlob(text: string, pattern: string): boolean {
  let [at, step, star, resume] = [0, 0, -1, 0];
  while (at < text.length) {
    if (pattern[step] === '*') [star, resume] = [step++, at];
    else if (pattern[step] === '?' || pattern[step] === text[at]) [at, step] = [at + 1, step + 1];
    else if (star >= 0) [step, at] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(pattern.slice(step));
}

/** The same with alternatives, as in `{*.yaml,*.yml}`. */
export function matchesAnyGlob(text: string, pattern: string): boolean {
  const [, before = '', choices, after = ''] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return (choices?.split(',').map((choice) => before + choice + after) ?? [pattern]).some((one) =>
    matchesGlob(text, one),
  );
}
