import {
  childOf,
  type Entry,
  entryAt,
  type FieldPath,
  getField,
  isCollection,
  isError,
  lineCommentOf,
  parseYaml,
} from '@veranda/krm';
import type { Image } from '../pipeline/images';
import { type FunctionCall, FunctionError, type Item } from '../toolkit/contract';
import { adoptItems, printResourceList, toResourceList } from './resource-list';
import { readResults } from './results';

export type ExternalFunction = { readonly image: Image } | { readonly exec: string };

export interface ProgramOutput {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs with a ResourceList on stdin. Rejects, in words for the user, if it cannot start or has to be stopped. */
export type Program = (input: string) => Promise<ProgramOutput>;

/** Gives the way to run a function that is not built in, if that is allowed. */
export type ExternalRunner = (target: ExternalFunction) => Program | undefined;

/** Whether the program passed, which only its exit code decides. */
export async function runProgram(program: Program, call: FunctionCall): Promise<boolean> {
  const { exitCode, stdout, stderr } = await program(printResourceList(toResourceList(call), call.items, call.config));
  if (stderr.trim() !== '') call.log(stderr.trimEnd());
  const output = parseYaml(stdout).parts.find(({ document }) => document.root ?? document.fault)?.document;
  const findings = readResults(getField(output?.value, 'results'), call.items);
  for (const finding of findings) call.report(finding);
  if (exitCode !== 0) {
    if (findings.some(isError)) return false;
    const lastWords = stderr.trim().slice(-500);
    throw new FunctionError(`It exited with code ${exitCode}${lastWords ? `: ${lastWords}` : ' and gave no reason.'}`);
  }
  // Taking silence or rubbish for an empty list would delete the whole package.
  if (!output || getField(output.value, 'kind') !== 'ResourceList') {
    const printed = stdout.trim() === '' ? 'nothing' : JSON.stringify(stdout.slice(0, 200));
    throw new FunctionError(
      `It must print a ResourceList on stdout and anything else on stderr, but printed ${printed}.`,
    );
  }
  const items = getField(output.value, 'items');
  if (items === undefined && call.items.length > 0) {
    throw new FunctionError('The ResourceList that it printed has no `items`. It must return the resources to keep.');
  }
  adoptItems(call, items);
  for (const [index, item] of call.items.entries()) keepNewComments(item, entryAt(output, ['items', index]));
  return true;
}

/** Comments that a program dropped stay, since most libraries lose them; those that it wrote are taken. */
function keepNewComments(item: Item, returned: Entry | undefined): void {
  const visit = (entry: Entry, old: Entry | undefined, path: FieldPath): void => {
    const lineComment = lineCommentOf(entry);
    if (lineComment !== '' && lineComment !== (old && lineCommentOf(old))) item.present({ path, lineComment });
    if (!isCollection(entry.node)) return;
    for (const [index, child] of entry.node.entries.entries()) {
      const step = child.key ?? index;
      visit(child, childOf(old?.node, step), [...path, step]);
    }
  };
  if (returned) visit(returned, item.document.root, []);
}
