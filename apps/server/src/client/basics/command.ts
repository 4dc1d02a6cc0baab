import { ApiError } from '@veranda/api';
import { isPending, messageOf } from '@veranda/krm';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Server } from './server';
import { type Format, printData, tell } from './terminal';

/** `pending` is work that has neither ended nor failed: it waits for a person, or for longer than `--timeout`. */
export const EXIT = { done: 0, failed: 1, pending: 2 } as const;
export type Exit = (typeof EXIT)[keyof typeof EXIT];

export interface OutputFlags {
  readonly output?: Format;
}

export interface WaitFlags {
  readonly wait?: boolean;
  /** In seconds. */
  readonly timeout?: number;
}

export type WorkFlags = WaitFlags & OutputFlags;

const serverOption = (): Option =>
  new Option('--server <url>', 'the server (default: that of the last login)').env('VERANDA_SERVER');
export const yesOption = (): Option => new Option('-y, --yes', 'do not ask first');
export const planOption = (): Option => new Option('--plan', 'only show what would happen');
export const messageOption = (): Option => new Option('-m, --message <text>', 'why, for the history');
export const outputOption = (...more: string[]): Option =>
  new Option('-o, --output <format>', 'print the answer for a script').choices(['json', 'yaml', ...more]);
export const timeoutOption = (): Option =>
  new Option('--timeout <time>', 'stop waiting after this, such as 90s or 10m, and exit 2')
    .argParser(parseDuration)
    .implies({ wait: true });

/** For a command that starts long work. */
export function withWorkOptions(command: Command, until: string): Command {
  return command
    .option('--wait', `wait until ${until}, and exit by the outcome`)
    .addOption(timeoutOption())
    .addOption(outputOption());
}

export function serverCommand(name: string, description: string): Command {
  return new Command(name).description(description).addOption(serverOption());
}

/** The action of a `serverCommand`. `run` is given the server, the flags, and then the arguments. */
export function acting<Flags, Arguments extends unknown[]>(
  run: (server: Server, flags: Flags, ...given: Arguments) => Promise<Exit | undefined>,
): (this: Command) => Promise<void> {
  return function act(): Promise<void> {
    const flags = this.opts<{ server?: string } & Flags & {}>();
    return reporting(
      () => Server.named(flags.server),
      (server) => run(server, flags, ...(this.processedArgs as Arguments)),
    );
  };
}

/** A script that asked for data gets an empty list. */
export function nothingToDo(why: string, { output }: OutputFlags): Exit {
  if (output) printData({ items: [] }, output);
  tell(why);
  return EXIT.done;
}

/** Turns the outcome into an exit code, and an error into words. */
export async function reporting(
  connect: () => Server,
  run: (server: Server) => Promise<Exit | undefined>,
): Promise<void> {
  let server: Server | undefined;
  try {
    server = connect();
    process.exitCode = (await run(server)) ?? EXIT.done;
  } catch (error) {
    const waits = isPending(error) || (error instanceof ApiError && error.document.status === 202);
    tell(`${waits ? '' : 'veranda: '}${explain(error, server?.url ?? '')}`);
    process.exitCode = waits ? EXIT.pending : EXIT.failed;
  }
}

function explain(error: unknown, url: string): string {
  if (!(error instanceof ApiError)) return messageOf(error);
  const { status, code, detail, reasons = [] } = error.document;
  if (code === 'signed-out') return `You are not logged in, or no longer. Run \`veranda login ${url}\`.`;
  if (code === 'no-answer') {
    const cause = (error.cause as Error | undefined)?.cause;
    const why = status > 0 ? `HTTP ${status}` : cause instanceof Error ? cause.message || cause.name : 'not its API';
    return `No Veranda answers at ${url} (${why}). Check the address, and that it is running.`;
  }
  return [detail, ...reasons.filter((reason) => !detail.includes(reason)).map((reason) => `  ${reason}`)].join('\n');
}

/** In seconds. */
export function parseDuration(text: string): number {
  const [whole, hours = 0, minutes = 0, seconds = 0] =
    /^(?:(\d{1,4})h)?(?:(\d{1,6})m)?(?:(\d{1,7})s?)?$/.exec(text) ?? [];
  if (!whole) throw new InvalidArgumentError('Give a time such as 90s, 10m or 1h30m.');
  return Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
}

/** For an option that may be given several times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
