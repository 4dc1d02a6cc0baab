import { type Files, type PackageFile, textOf } from '@veranda/krm';
import type { Subject } from '@veranda/merge';
import { AT_KEYS, type FoundSecrets, findSecrets, type Marks, placesAtKeys, placesIn, replaced } from './find-secrets';
import { type Occurrence, SHORTEST_WORD, wordFinder } from './word-finder';

/** A shorter value turns up by chance, and masking it there would give it away. */
const SHORTEST_COPY = 8;
const STAND_IN = '‹secret›';
const NUMBERED = /^‹secret \d+›$/;

/** Masks the secret values of a package, or of several versions of it. */
export class Secrets {
  readonly #marks: Marks;
  readonly #keys: ReadonlySet<string>;
  readonly #values: ReadonlyMap<string, ReadonlySet<string>>;
  readonly #everyValue: ReadonlySet<string>;
  readonly #findCopies: (text: string) => Occurrence[];
  readonly #findWords: (text: string) => Occurrence[];
  readonly #numbers = new Map<string, number>();

  constructor(private readonly found: FoundSecrets) {
    const { whole, patches, setters, fields, values, common, isUnread } = found;
    this.#marks = {
      whole: new Set(whole),
      patches: new Set(patches),
      setters: new Set(setters),
      fields: new Set(fields),
      isUnread,
    };
    this.#keys = new Set(found.keys);
    this.#values = new Map([...values].map(([path, own]) => [path, new Set(own)]));
    const [all, isCommon] = [[...values.values()].flat(), new Set(common)];
    // A parser's complaint quotes one line of a longer value.
    this.#everyValue = new Set(all.flatMap((value) => value.split('\n')).map((line) => line.trim()));
    const rare = (words: Iterable<string>, length: number): string[] =>
      [...words].filter((word) => word.length >= length && !word.includes('\n') && !isCommon.has(word));
    this.#findCopies = wordFinder(rare(all, SHORTEST_COPY));
    this.#findWords = wordFinder(rare(this.#everyValue, SHORTEST_WORD));
  }

  static in(...versions: readonly Files[]): Secrets {
    return new Secrets(findSecrets(versions));
  }

  /**
   * Each line stays where it is, and equal values get equal numbers, so that a diff of masked texts marks the same
   * lines as one of the real texts.
   */
  text(path: string, text: string): string {
    const places = [...placesIn(path, text, this.#marks), ...placesAtKeys(text, this.#keys), ...this.#findCopies(text)];
    return this.#numbered(text, places);
  }

  /** A text that was masked with no build in hand, without the values that builds have shown to be secret. */
  withoutFilled(text: string): string {
    const places = placesAtKeys(text, this.#keys).filter(({ values: [value = ''] }) => !NUMBERED.test(value));
    return this.#numbered(text, places, 'secret value');
  }

  #numbered(text: string, places: readonly Occurrence[], word = 'secret'): string {
    const standIn = (line: string): string => {
      if (!this.#numbers.has(line)) this.#numbers.set(line, this.#numbers.size + 1);
      return `‹${word} ${this.#numbers.get(line)}›`;
    };
    return replaced(text, places, (secret) => secret.replace(/\S([^\r\n]*\S)?/g, standIn));
  }

  /** Undefined if the text holds no secret. */
  maskedOrNot(path: string, text: string): string | undefined {
    const masked = this.text(path, text);
    return masked === text ? undefined : masked;
  }

  file(path: string, file: PackageFile): PackageFile {
    const text = textOf(file);
    if (text !== undefined) return { ...file, content: this.text(path, text) };
    return this.#marks.whole.has(path) ? { mode: 'regular', content: `${STAND_IN}\n` } : file;
  }

  files(files: Files): Files {
    return new Map([...files].map(([path, file]) => [path, this.file(path, file)]));
  }

  /** Whether a file holds a secret value in any of these versions. */
  areInFile(path: string, ...versions: readonly Files[]): boolean {
    return versions.some((files) => this.maskedOrNot(path, textOf(files.get(path)) ?? '') !== undefined);
  }

  /** Any text that may hold a copy of a value. */
  withoutCopies(text: string): string {
    return replaced(text, this.#findCopies(text), () => STAND_IN);
  }

  /** A message or a log, which may quote even a short value. */
  message(text: string): string {
    if (this.found.isUnread)
      return 'This is hidden until the files of the package can be read, since it may quote a secret.';
    if (this.#values.size === 0) return text;
    const isApart = ({ start, end }: Occurrence): boolean =>
      end - start >= SHORTEST_COPY || isWholeWord(text, start, end);
    const quoted = [...text.matchAll(/(?<=(["'`]))[^"'`\n]+(?=\1)/g), ...text.matchAll(/^.+$/gm)]
      .filter(([words]) => this.#everyValue.has(words))
      .map(({ index, 0: words }) => ({ start: index, end: index + words.length }));
    return replaced(text, [...this.#findWords(text).filter(isApart), ...quoted], () => STAND_IN);
  }

  /** A message that is known to quote these values. Those that are secret are masked, however short or common. */
  quoting(text: string, values: readonly string[]): string {
    const places = values.filter((value) => this.#everyValue.has(value)).flatMap((value) => wholeWordsIn(text, value));
    return this.message(replaced(text, places, () => STAND_IN));
  }

  /** Whether showing these values of a changed or disputed thing would show a secret. */
  areIn(
    { file, resource, path: [field] }: Pick<Subject, 'file' | 'resource'> & { path: readonly unknown[] },
    values: readonly unknown[],
  ): boolean {
    if (resource?.startsWith('Secret/') && (field === 'data' || field === 'stringData')) return true;
    if (this.#marks.whole.has(file)) return true;
    const own = this.#values.get(file);
    const isSecret = (value: unknown): boolean => {
      if (typeof value === 'object') return Object.values(value ?? {}).some(isSecret);
      const text = String(value ?? '').trim();
      if (own?.has(text) || this.#values.get(AT_KEYS)?.has(text) || this.#findCopies(text).length > 0) return true;
      // A whole file, or a patch that is written as text.
      return text.includes('\n') && this.maskedOrNot(file, text) !== undefined;
    };
    return values.some(isSecret);
  }
}

function isWholeWord(text: string, start: number, end: number): boolean {
  return !/\w/.test((text[start - 1] ?? '') + (text[end] ?? ''));
}

function wholeWordsIn(text: string, word: string): Occurrence[] {
  const found: Occurrence[] = [];
  for (let start = text.indexOf(word); start >= 0; start = text.indexOf(word, start + 1))
    if (isWholeWord(text, start, start + word.length)) found.push({ start, end: start + word.length });
  return found;
}
