import { VerandaError } from '@veranda/krm';
import { type Command, InvalidArgumentError, Option } from 'commander';

export interface SiteFlags {
  readonly labels?: string;
  readonly allSites?: boolean;
}

/** A second one would replace the first, and an unset variable in a script would come to mean everything. */
export function filterOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value: string, earlier: string | undefined) => {
    if (value === '' || earlier !== undefined) throw new InvalidArgumentError('Give it once, and not empty.');
    return value;
  });
}

export const labelsOption = (): Option =>
  new Option(
    '-l, --labels <labels>',
    'the sites with these labels, as region=eu,tier=edge; values of one key are alternatives',
  ).argParser((value: string, earlier: string | undefined) => checkedLabels(earlier ? `${earlier},${value}` : value));

export function withSiteOptions(command: Command): Command {
  return command.addOption(labelsOption()).addOption(new Option('--all-sites', 'every site').conflicts('labels'));
}

export function namesSites({ labels, allSites }: SiteFlags): boolean {
  return labels !== undefined || allSites === true;
}

/** The server passes over what it cannot read as a label, which here would choose more than was meant. */
export function checkedLabels(labels: string): string {
  if (/^[^=,!\s]+=[^=,]*(,[^=,!\s]+=[^=,]*)*$/.test(labels)) return labels;
  throw new VerandaError('invalid', 'bad-labels', `Write labels as region=eu,tier=edge, and not as "${labels}".`);
}

export function hasWorkspace(workspace: string, pattern: string | undefined): boolean {
  return pattern?.endsWith('*') ? workspace.startsWith(pattern.slice(0, -1)) : workspace === (pattern ?? workspace);
}
