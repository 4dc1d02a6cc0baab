import { setTimeout } from 'node:timers/promises';
import { type Files, hasCode, textsOf } from '@veranda/krm';
import type { Release } from './chart';
import { withTemplates } from './templates';

/** What a build printed. */
export interface Rendered {
  readonly text: string;
  /** A second render, if it may differ from the first. */
  readonly again?: string | undefined;
}

/** Gives the files of a chart as a second render is to have them. */
export type Vary = (files: Files) => Files;

const RANDOM = /\b(rand[A-Z]\w+|uuidv4|gen(CA|PrivateKey|SelfSigned|Signed)\w*|bcrypt|htpasswd|encryptAES|shuffle)\b/;
/** Every part of a date differs after this, from the year to the second, and so does the day of the week. */
const LATER = '9613h1m1s';

/** Runs a build a second time if one of its charts makes something up, so that the two can be told apart from a change. */
export async function twiceIfVarying(
  releases: readonly Release[],
  run: (vary?: Vary) => Promise<string>,
): Promise<Rendered> {
  const variations = releases.map(variationOf);
  if (!variations.some(Boolean)) return { text: await run() };
  const first = run();
  // Templates in values read the real clock, to the second.
  const turn = variations.includes('time') ? first.then(() => setTimeout(1000)) : Promise.resolve();
  const second = turn
    .then(() => run((files) => withTemplates(files, surelyDifferent)))
    // A chart may refuse a later date, or use a random number as an index.
    .catch((error: unknown) => (hasCode(error, 'build-failed') ? run((files) => files) : Promise.reject(error)));
  const [text, again] = await Promise.all([first, second]);
  return { text, again };
}

/** A date, a number in a range or a short text may well come out the same twice. */
function surelyDifferent(code: string): string {
  return code
    .replace(/(?<![\w.$])now\b/g, `(dateModify "${LATER}" now)`)
    .replace(/(?<![\w.$])randInt\b/g, 'add 1')
    .replace(/(?<![\w.$])(rand(?:Alpha|AlphaNum|Numeric|Ascii) +)([1-5])\b/g, (_all, call, size) => call + (+size + 1));
}

/** Why two renders may differ: a function that is random, or one that reads the clock. Values can hold templates too. */
function variationOf({ chart, values, parameters = [] }: Release): 'chance' | 'time' | undefined {
  const actions = [...values, ...parameters.map(({ text }) => text), ...Object.values(textsOf(chart.files))]
    .flatMap((text) => text.split('{{').slice(1))
    .map((rest) => rest.split('}}', 1)[0] ?? '')
    .filter((action) => !/^-?\s*\/\*/.test(action));
  if (actions.some((action) => /\bnow\b/.test(action))) return 'time';
  return actions.some((action) => RANDOM.test(action)) ? 'chance' : undefined;
}
