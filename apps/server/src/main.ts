#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import type { CheckoutFlags } from './building/checkout';
import type { BuildFlags } from './commands/build';
import type { CheckFlags } from './commands/check';
import type { CiFlags } from './commands/ci';
import type { DiffFlags } from './commands/diff';
import type { ServeOptions } from './commands/serve';
import { VERSION } from './version';

const workerScript = new URL('render-worker.js', import.meta.url);
const configOption = new Option('--config <file>', 'a YAML file of settings').env('VERANDA_CONFIG');

const [, , firstWord = ''] = process.argv;
// A mistyped command then gets a suggestion, and is not taken for the folder of `serve`.
const mayBeCommand = /^[a-z][a-z-]*$/.test(firstWord) && !existsSync(firstWord);

const program = new Command('veranda')
  .description('A web console for Kubernetes configuration packages')
  .version(VERSION)
  .showHelpAfterError('Add --help for usage.')
  .exitOverride()
  .hook('preAction', async (_program, command) => {
    // The module is slow to load, and these commands never fetch.
    const usesProxy = Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name));
    if (usesProxy && ![command, command.parent].some((it) => /^(render|merge|merge-driver)$/.test(it?.name() ?? '')))
      (await import('./fetch-through-proxy')).fetchThroughProxy();
  });

program
  .command('serve', { isDefault: !mayBeCommand })
  .description('run the web console')
  .argument('[folder]', 'a git checkout, whose repository is then registered')
  .option('--port <number>', 'the port, or 0 for any free one (default: 7070)', parsePort)
  .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
  .option('--insecure-no-sign-in', 'listen beyond loopback without sign-in: anyone who connects acts as you')
  .option('--data-dir <folder>', "where settings and clones are kept (default: the platform's data folder)")
  .addOption(configOption)
  .option('--context <name>', 'connect the cluster of this kubeconfig context')
  .option('--kubeconfig <file>', "connect a cluster from this file: its current context's, unless --context is given")
  .addOption(
    new Option('--in-cluster', 'connect the cluster that Veranda runs in').conflicts(['context', 'kubeconfig']),
  )
  .option('--namespace <name>', "the namespace of that cluster's Porch objects (default: the context's)")
  .option('--no-demo', 'do not add the demo on first start')
  .action(async (folder: string | undefined, options: ServeOptions) => {
    const { runServe } = await import('./commands/serve');
    await runServe({ ...options, folder }, new URL('.', import.meta.url));
  });

program
  .command('render')
  .description("run a package's pipeline; in place unless -o is given")
  .argument('[folder]', 'the package', '.')
  .option('-o, --output <target>', 'stdout (a ResourceList), unwrap (what can be deployed), or a new folder')
  .option('--include-local-config', 'with -o unwrap, also print local config')
  .option('--json', 'print the outcome of each step as JSON')
  .option('--strict', 'fail on any invalid output, not only on a value that this render sets')
  .addOption(configOption)
  .action(async (folder: string, options: { config?: string; output?: string }) => {
    const { functionSettings, runRender } = await import('./commands/render');
    const functions = await functionSettings(options.config);
    process.exitCode = await runRender(folder, { ...options, functions, workerScript });
  });

program
  .command('build')
  .description('render, run kustomize if there is a kustomization, and print what can be deployed')
  .argument('<target>', 'a folder, or a git address such as github.com/acme/infra//dev?ref=v1')
  .option('--strict', 'also fail if a patch matches nothing, or a cluster would refuse the output')
  .option('--refresh', 'ask hosts again even about tags that are cached, and run kustomize again')
  .option('--timeout <seconds>', 'how long a host may stay silent (default: 60)', parseSeconds)
  .option('--cache-dir <folder>', "where clones and builds are kept (default: the platform's cache folder)")
  .addOption(configOption)
  .action(async (target: string, options: BuildFlags) => {
    const { runBuild } = await import('./commands/build');
    process.exitCode = await runBuild(target, { ...options, workerScript });
  });

const withCheckoutOptions = (command: Command): Command =>
  command
    .option('--offline', 'contact no host; a target that needs one is incomplete')
    .option('--cache-dir <folder>', "where clones, charts and builds are kept (default: the platform's cache folder)")
    .addOption(configOption);

withCheckoutOptions(program.command('targets'))
  .description('list what a repository deploys: overlays, charts, folders, and what Flux and Argo CD objects declare')
  .argument('[folder]', 'a folder of a git checkout, or any other', '.')
  .option('--json', 'print them as JSON')
  .action(async (folder: string, options: CheckoutFlags & { json?: boolean }) => {
    const { runTargets } = await import('./commands/targets');
    await runTargets(folder, options);
  });

withCheckoutOptions(program.command('diff'))
  .description(
    'show how built output differs between two git revisions; exits 0 if it does not, 1 if it does, 2 on an error',
  )
  .argument('<base>', 'a git revision')
  .argument('[head]', 'another (default: the work tree)')
  .option('--json', 'print the impact as JSON')
  .addOption(new Option('--markdown', 'print it as a comment for a pull request').conflicts('json'))
  .action(async (base: string, head: string | undefined, options: DiffFlags) => {
    const { runDiff } = await import('./commands/diff');
    process.exitCode = await runDiff(base, head, options);
  });

withCheckoutOptions(program.command('check'))
  .description(
    'validate what a change deploys, judge it by policies and name its risks; exits 1 for a blocking finding, 2 on an error',
  )
  .argument('<base>', 'a git revision')
  .argument('[head]', 'another (default: the work tree)')
  .option('--policies <folder>', 'ValidatingAdmissionPolicies, with their bindings and parameters')
  .option('--json', 'print the findings and risks as JSON')
  .addOption(new Option('--markdown', 'print them as a comment for a pull request').conflicts('json'))
  .addOption(new Option('--sarif', 'print them as SARIF, for code scanning').conflicts(['json', 'markdown']))
  .action(async (base: string, head: string | undefined, options: CheckFlags) => {
    const { runCheck } = await import('./commands/check');
    process.exitCode = await runCheck(base, head, options);
  });

withCheckoutOptions(program.command('ci'))
  .description(
    'in GitHub Actions or GitLab CI, run diff and check on the pull request and comment; exits as check does',
  )
  .option('--policies <folder>', 'ValidatingAdmissionPolicies, with their bindings and parameters')
  .action(async (options: CiFlags) => {
    const { runCi } = await import('./commands/ci');
    process.exitCode = await runCi(options);
  });

program
  .command('merge')
  .description('merge three versions of a package; exits 0 if clean, 1 on conflicts, 2 on an error')
  .argument('<base>', 'the old upstream')
  .argument('<upstream>', 'the new upstream')
  .argument('<local>', 'your copy')
  .requiredOption('-o, --output <folder>', 'where to write the result')
  .addOption(
    new Option('--prefer <side>', 'what to write at a conflict').choices(['local', 'upstream']).default('local'),
  )
  .option('--json', 'print the conflicts as JSON')
  .action(async (base: string, upstream: string, local: string, options: { output: string }) => {
    const { runMerge } = await import('./commands/merge');
    process.exitCode = await runMerge({ base, upstream, local }, options);
  });

const mergeDriver = program.command('merge-driver').description('let git merge manifests by resource and field');

mergeDriver
  .command('install')
  .description('set it up for this clone; no tracked file changes unless --shared is given')
  .argument('[pattern...]', 'the files, as in .gitattributes (default: *.yaml *.yml Kptfile Kustomization)')
  .option('--global', 'for all your repositories')
  .addOption(new Option('--shared', 'name the files in .gitattributes, for you to commit').conflicts('global'))
  .action(async (patterns: string[], options: { global?: boolean; shared?: boolean }) => {
    const { runInstall } = await import('./merge-driver/install');
    runInstall(patterns, options, new URL('veranda.js', import.meta.url));
  });

mergeDriver
  .command('uninstall')
  .description('undo what install did with the same option')
  .option('--global', 'for all your repositories')
  .addOption(new Option('--shared', 'also in .gitattributes').conflicts('global'))
  .action(async (options: { global?: boolean; shared?: boolean }) => {
    const { runUninstall } = await import('./merge-driver/install');
    runUninstall(options);
  });

mergeDriver
  .command('run')
  .description('what git calls: merge into <ours>; exits 0 if clean, 1 on conflicts')
  .argument('<base>', "git's %O")
  .argument('<ours>', '%A')
  .argument('<theirs>', '%B')
  .argument('<marker-size>', '%L')
  .argument('<path>', '%P')
  .argument('[label...]', '%S, %X and %Y')
  .action(async (base: string, ours: string, theirs: string, markerSize: string, path: string, labels: string[]) => {
    const { runDriver } = await import('./merge-driver/run');
    process.exitCode = runDriver({ base, ours, theirs, markerSize, path, labels });
  });

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}

function parseSeconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds, up to 86400.');
}

// A reader such as `head` may leave before the output ends.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

async function run(): Promise<void> {
  // Git and CI start the commands above many times, so those never load the client.
  const isAbove = program.commands.some((command) => command.name() === firstWord);
  if (!isAbove) (await import('./client')).addClientCommands(program);
  await program.parseAsync();
}

run().catch((error: unknown) => {
  // To a caller of `merge`, `diff` or `check`, 1 means conflicts, a difference or a finding.
  const failure = ['merge', 'diff', 'check', 'ci'].includes(program.args[0] ?? '') ? 2 : 1;
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : failure;
    return;
  }
  process.stderr.write(`veranda: ${error instanceof Error ? error.message : error}\n`, () => process.exit(failure));
});
