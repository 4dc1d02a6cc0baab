// All that the client writes passes through here, since names and values come from files and must not steer the terminal.
import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import { stringifyYaml, type Value, VerandaError } from '@veranda/krm';
import { printable } from '@veranda/workflow';
import { tableText } from '../../table';
import { withoutSecrets } from './without-secrets';

export type Format = 'json' | 'yaml';
type Style = Parameters<typeof styleText>[0];

const SIGNS: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'cyan', '!': 'yellow' };

/** What was asked for, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printHeading(text: string): void {
  process.stdout.write(`${styled('bold', printable(text))}\n`);
}

/** Each line in the colour of its sign. */
export function printDiff(lines: readonly string[]): void {
  const coloured = lines.map((line) => styled(SIGNS[line.charAt(0)], printable(line.replace(/\r$/, ''))));
  if (lines.length > 0) process.stdout.write(`${coloured.join('\n')}\n`);
}

export function printData(data: unknown, format: Format): void {
  const json = JSON.stringify(data, withoutSecrets, 2);
  process.stdout.write(format === 'json' ? `${json}\n` : stringifyYaml(JSON.parse(json) as Value));
}

export function printTable(rows: readonly (readonly string[])[]): void {
  print(tableText(rows.map((row) => row.map((cell) => cell.replace(/\s+/g, ' ')))));
}

/** A message, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** An answer means something only if the person sees both the question and what it is about. */
export function canAsk(): boolean {
  return [process.stdin, process.stdout, process.stderr].every(({ isTTY }) => isTTY);
}

/** The end of the input counts as an empty answer. */
export async function ask(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  lines.once('SIGINT', () => {
    tell('\nNothing was done.');
    process.exit(130);
  });
  return (
    await Promise.race([lines.question(`${printable(question)} `).catch(() => ''), ended]).finally(() => lines.close())
  ).trim();
}

/** Throws unless the person agrees, now or by `--yes`. */
export async function confirm(
  question: string,
  { yes, output }: { readonly yes?: boolean; readonly output?: Format },
): Promise<void> {
  if (yes) return;
  if (output || !canAsk()) {
    const message = `Nothing was done, since ${output ? '-o leaves no room' : 'there is no terminal'} to ask "${question}" Add --yes.`;
    throw new VerandaError('invalid', 'unconfirmed', message);
  }
  if (!/^y(es)?$/i.test(await ask(`${question} [y/N]`)))
    throw new VerandaError('invalid', 'declined', 'Nothing was done.');
}

function styled(style: Style | undefined, text: string): string {
  return style && process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}
