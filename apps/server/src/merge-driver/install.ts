import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, VerandaError } from '@veranda/krm';
import { namesDriver, readAttributes, withPatterns, writeAttributes } from './attributes-file';
import { driverCommand } from './driver-command';
import { git, gitValue } from './git';
import { DRIVER, mergeAttributes, otherMerges } from './own-rules';

export interface Scope {
  readonly global?: boolean;
  readonly shared?: boolean;
}

const PATTERNS = ['*.yaml', '*.yml', 'Kptfile', 'Kustomization'];
const SECTION = `merge.${DRIVER}`;

/** `veranda merge-driver install`. Without patterns, it keeps those that are there. */
export function runInstall(patterns: readonly string[], scope: Scope, script: URL): void {
  const file = attributesFileOf(scope);
  const isOwnFile = !scope.global && !scope.shared;
  const before = readAttributes(file);
  const teamHasChosen = isOwnFile && namesDriver(readAttributes(attributesFileOf({ shared: true })));
  if (patterns.length > 0 || !(namesDriver(before) || teamHasChosen)) {
    writeAttributes(file, withPatterns(before, patterns.length > 0 ? patterns : PATTERNS));
  }
  try {
    if (isOwnFile) refuseToOverrule();
    const command = driverCommand(process.execPath, fileURLToPath(script));
    // The command comes first: git stops at a driver that has only a name.
    git(['config', configOption(scope), '--replace-all', `${SECTION}.driver`, command]);
    git(['config', configOption(scope), '--replace-all', `${SECTION}.name`, "Veranda's merge by resource and field"]);
  } catch (error) {
    writeAttributes(file, before);
    throw error;
  }
  // The clone's own patterns would overrule what the team chooses.
  if (scope.shared) removePatterns({});
  const count = scope.global ? undefined : filesOfDriver().length;
  const what = count === undefined ? 'manifests in all your repositories' : `${count} of this clone's files`;
  console.log(`Git now merges ${what} by resource and field.`);
  console.log(`The patterns are in ${namesDriver(readAttributes(file)) ? file : attributesFileOf({ shared: true })}`);
  if (scope.shared) console.log('Commit that file. Others then run `veranda merge-driver install` in their clones.');
}

/** `veranda merge-driver uninstall`. Git merges by lines wherever a driver is named but not defined. */
export function runUninstall(scope: Scope): void {
  const hadPatterns = [scope, ...(scope.shared ? [{}] : [])].map(removePatterns).includes(true);
  const isDefined = (...options: string[]): boolean =>
    gitValue('config', ...options, '--get-regexp', `^merge\\.${DRIVER}\\.`) !== '';
  const wasDefined = isDefined(configOption(scope));
  if (wasDefined) git(['config', configOption(scope), '--remove-section', SECTION]);
  const where = scope.global ? 'your global settings' : 'this clone';
  console.log(
    wasDefined || hadPatterns ? `Removed the merge driver from ${where}.` : `The merge driver is not in ${where}.`,
  );
  if (isDefined()) console.log(`It is still set up ${scope.global ? 'in this clone' : 'globally'}.`);
}

/** Answers whether there were any. */
function removePatterns(scope: Scope): boolean {
  const file = attributesFileOf(scope);
  if (!namesDriver(readAttributes(file))) return false;
  writeAttributes(file, withPatterns(readAttributes(file), []));
  return true;
}

function configOption({ global }: Scope): string {
  return global ? '--global' : '--local';
}

function attributesFileOf({ global, shared }: Scope): string {
  if (global) {
    const configured = gitValue('config', '--global', '--includes', '--type=path', 'core.attributesFile');
    return configured || join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'attributes');
  }
  const top = workTree();
  return shared ? join(top, '.gitattributes') : resolve(gitValue('rev-parse', '--git-path', 'info/attributes'));
}

function workTree(): string {
  try {
    return gitValue('rev-parse', '--show-toplevel');
  } catch (error) {
    const message = `Run this in a git checkout, or add --global. ${messageOf(error)}`;
    throw new VerandaError('invalid', 'no-checkout', message);
  }
}

function filesOfDriver(): string[] {
  const top = workTree();
  const tracked = git(['ls-files', '-z'], { cwd: top }).stdout.toString().split('\0').filter(Boolean);
  return [...mergeAttributes(top, tracked)].filter(([, merge]) => merge === DRIVER).map(([path]) => path);
}

/** The clone's own attributes overrule all others, and the driver can stand in only for git's merges by line. */
function refuseToOverrule(): void {
  const others = [...otherMerges(workTree(), filesOfDriver())];
  const [path, merge] = others.find(([, name]) => name !== 'text' && name !== 'union') ?? [];
  if (path === undefined) return;
  throw new VerandaError(
    'conflict',
    'other-merge-driver',
    `${JSON.stringify(path)} has the attribute merge=${merge}, which this would overrule. Nothing was changed. ` +
      "Add --global or --shared, which give way to it, or name other files, such as 'deploy/**/*.yaml'.",
  );
}
