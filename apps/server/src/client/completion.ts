import { Argument, Command, type Option } from 'commander';
import { Server } from './basics/server';
import { print } from './basics/terminal';

const PATIENCE_MS = 2000;

/** Each hands the words so far to `veranda __complete`, and offers files if that has nothing. */
const SCRIPTS: Readonly<Record<string, string>> = {
  bash: `_veranda() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <(veranda __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _veranda veranda`,
  zsh: `#compdef veranda
_veranda() {
  local -a found
  found=(\${(f)"$(veranda __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _veranda ]]; then _veranda; else compdef _veranda veranda; fi`,
  fish: `function __veranda
  set -l word (commandline -ct)
  veranda __complete -- (commandline -opc)[2..] "$word" 2>/dev/null | string match -r '.+'
  or __fish_complete_path "$word"
end
complete -c veranda -f -a '(__veranda)'`,
};

export const completionCommand = (): Command =>
  new Command('completion')
    .description('print a script that completes commands, flags and names in a shell')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: string) => print(SCRIPTS[shell] ?? ''));

export const completeCommand = (program: Command): Command =>
  new Command('__complete').argument('[words...]').action(async (words: string[]) => {
    const typed = words.at(-1) ?? '';
    // Without a server, there are still commands and flags to complete.
    const found = await candidates(program, words.slice(0, -1), typed).catch(() => []);
    for (const word of found) if (word.startsWith(typed) && !/\s/.test(word)) print(word);
  });

async function candidates(program: Command, words: readonly string[], typed: string): Promise<readonly string[]> {
  let command = program;
  let awaited: Option | undefined;
  let address = process.env.VERANDA_SERVER;
  let position = 0;
  for (const word of words) {
    if (awaited?.long === '--server') address = word;
    const inner = command.commands.find((it) => it.name() === word);
    if (awaited) awaited = undefined;
    else if (word.startsWith('-'))
      awaited = command.options.find((it) => it.required && [it.long, it.short].includes(word));
    else if (inner) command = inner;
    else position++;
  }
  const help = command.createHelp();
  if (!awaited && typed.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (!awaited && command.commands.length > 0) return help.visibleCommands(command).map((it) => it.name());
  const last = command.registeredArguments.at(-1);
  const slot = awaited ?? command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  if (slot?.argChoices) return slot.argChoices;
  if (!slot || !command.options.some(({ long }) => long === '--server')) return [];
  return namesFor(Server.named(address), command, slot.name(), typed);
}

async function namesFor(server: Server, command: Command, slot: string, typed: string): Promise<string[]> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const group = command.parent?.name();
  const ids = ({ items }: { items: readonly { id: string }[] }): string[] => items.map(({ id }) => id);
  const query = { limit: 1000, q: typed.split(/[./]/).slice(0, -1).join(' ') };
  if (slot === 'repository') return (await server.call('GET /repositories', {}, signal)).items.map(({ name }) => name);
  if (slot === 'workspace' && group !== 'edit') return (await server.call('GET /drafts', {}, signal)).workspaces;
  if (slot === 'labels') return (await server.call('GET /fleet', {}, signal)).labels;
  if (slot === 'in' || (slot === 'package' && command.name() === 'draft'))
    return (await server.call('GET /packages', { query }, signal)).items.map((it) => `${it.repository}/${it.package}`);
  if (slot === 'id' && group === 'job') return ids(await server.call('GET /jobs', {}, signal));
  if (slot === 'id' && group === 'rollout' && command.name() !== 'start')
    return ids(await server.call('GET /rollouts', {}, signal));
  if (!['id', 'to', 'from', 'clone'].includes(slot)) return [];
  const only = {
    propose: 'Draft',
    resolve: 'Draft',
    conflicts: 'Draft',
    approve: 'Proposed',
    reject: 'Proposed',
    start: 'Proposed',
  } as const;
  return ids(
    await server.call(
      'GET /revisions',
      { query: { ...query, lifecycle: only[command.name() as keyof typeof only] } },
      signal,
    ),
  );
}
