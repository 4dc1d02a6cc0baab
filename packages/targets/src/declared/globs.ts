const STEP = /\[[!^]?[^\]]+\]|\\?./gsu;
const MOST_ALTERNATIVES = 1000;

/**
 * `*` for any characters and `?` for one, slashes included, and classes such as `[a-z]`. It takes time in proportion to
 * the two lengths.
 */
export function matchesGlob(text: string, pattern: string): boolean {
  const [letters, steps] = [[...text], pattern.match(STEP) ?? []];
  let [at, step, star, resume] = [0, 0, -1, 0];
  while (at < letters.length) {
    if (steps[step] === '*') [star, resume] = [step++, at];
    else if (admits(steps[step] ?? '', letters[at] as string)) [at, step] = [at + 1, step + 1];
    else if (star >= 0) [step, at] = [star + 1, ++resume];
    else return false;
  }
  return steps.slice(step).every((rest) => rest === '*');
}

function admits(step: string, letter: string): boolean {
  if (step.length < 3 || !step.startsWith('[')) return step === '?' || step === letter || step === `\\${letter}`;
  const isNegated = /^\[[!^]/.test(step);
  const ranges = [...step.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return isNegated !== ranges.some(([, low = '', high = low]) => low <= letter && letter <= high);
}

/** The same with alternatives, as in `{*.yaml,*.yml}`. */
export function matchesAnyGlob(text: string, pattern: string): boolean {
  const patterns = [pattern];
  for (const one of patterns) {
    const group = /\{([^{}]*)\}/.exec(one);
    if (!group && matchesGlob(text, one)) return true;
    if (group && patterns.length < MOST_ALTERNATIVES)
      for (const choice of group[1]?.split(',') ?? []) patterns.push(one.replace(group[0], () => choice));
  }
  return false;
}
