import { VerandaError } from '@veranda/krm';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { acting, outputOption, serverCommand } from '../basics/command';
import { filterOption, labelsOption } from '../basics/filters';
import { during } from '../basics/progress';
import type { Server } from '../basics/server';
import { type Format, print, printData, printTable, tell } from '../basics/terminal';
import { type Filters, LISTINGS, type Listing } from './listings';

type GetFlags = Filters & { readonly output?: Format | 'name' };

const KINDS = Object.keys(LISTINGS);
const FILTERS: (keyof Filters)[] = ['repository', 'package', 'workspace', 'lifecycle', 'labels', 'search'];

export const getCommand = (): Command =>
  serverCommand('get', 'list things, or show one')
    .addArgument(new Argument('<kind>').choices(KINDS).argParser(kindNamed))
    .argument('[name]', 'only this one')
    .addOption(filterOption('-r, --repository <name>', 'only those in this repository'))
    .addOption(filterOption('-p, --package <name>', 'only the revisions of this package'))
    .addOption(filterOption('-w, --workspace <name>', 'only the revisions of this name; name* also takes longer ones'))
    .addOption(
      new Option('--lifecycle <state>', 'only such revisions').choices([
        'Draft',
        'Proposed',
        'Published',
        'DeletionProposed',
      ]),
    )
    .addOption(labelsOption())
    .addOption(filterOption('-s, --search <words>', 'only those whose name has these words'))
    .addOption(outputOption('name'))
    .action(acting(get));

/** The singular does too, and any beginning that is clear. */
function kindNamed(word: string): string {
  const [kind, another] = KINDS.filter((it) => it.startsWith(word.replace(/ry$/, 'r')));
  if (kind && !another) return kind;
  throw new InvalidArgumentError(`Choose one of ${KINDS.join(', ')}.`);
}

async function get(server: Server, flags: GetFlags, kind: string, name: string | undefined): Promise<undefined> {
  const listing = LISTINGS[kind] as Listing;
  // Left unheeded, a filter would give a script more than it asked for.
  const idle = FILTERS.find(
    (filter) => flags[filter] !== undefined && (name !== undefined || !listing.filters.includes(filter)),
  );
  if (idle)
    throw new VerandaError(
      'invalid',
      'bad-request',
      `--${idle} does not apply to ${name === undefined ? kind : 'one that is named'}.`,
    );
  const one = name === undefined ? undefined : await find(server, kind, listing, name);
  const list = one === undefined ? await during('Listing', listing.list(server, flags)) : { items: [one] };
  for (const reason of list.unread ?? []) tell(reason);
  if (flags.output === 'json' || flags.output === 'yaml') return void printData(one ?? list, flags.output);
  if (list.items.length === 0)
    return void tell(kind === 'inbox' ? 'Nothing waits for you.' : `There are no such ${kind}.`);
  if (flags.output === 'name') return void print(list.items.map(listing.nameOf).join('\n'));
  const rows = list.items.map((item) => [listing.nameOf(item), ...listing.cellsOf(item).map(String)]);
  const isUsed = listing.header.map((_title, at) => rows.some((row) => row[at] !== ''));
  printTable([listing.header, ...rows].map((row) => row.filter((_cell, at) => isUsed[at]).map((cell) => cell || '-')));
}

async function find(server: Server, kind: string, listing: Listing, name: string): Promise<unknown> {
  if (listing.one) return listing.one(server, name);
  const found = (await listing.list(server, {})).items.find((item) => listing.nameOf(item) === name);
  if (found) return found;
  throw new VerandaError('not-found', 'not-found', `There is no ${name}. \`veranda get ${kind}\` lists them.`);
}
