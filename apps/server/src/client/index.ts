import type { Command } from 'commander';
import { applyCommand } from './changes/apply';
import { draftCommand } from './changes/draft';
import { editCommand } from './changes/edit';
import { upgradeCommand } from './changes/upgrade';
import { completeCommand, completionCommand } from './completion';
import { pullCommand } from './folders/pull';
import { pushCommand } from './folders/push';
import { getCommand } from './lists/get';
import { conflictCommands } from './reviews/conflicts';
import { showCommand, stepCommand } from './reviews/decide';
import { jobCommand } from './rollouts/jobs';
import { rolloutCommand } from './rollouts/rollout';
import { loginCommands } from './sign-in/login';

/** The commands that talk to a running server. */
export function addClientCommands(program: Command): void {
  const groups = {
    'Look at a server:': [...loginCommands(), getCommand(), showCommand()],
    'Change packages:': [
      draftCommand(),
      pullCommand(),
      pushCommand(),
      upgradeCommand(),
      editCommand(),
      ...conflictCommands(),
      stepCommand('catch-up'),
      stepCommand('discard'),
      applyCommand(),
    ],
    'Review and publish:': [
      stepCommand('propose'),
      stepCommand('approve'),
      stepCommand('reject'),
      rolloutCommand(),
      jobCommand(),
    ],
    'Shell:': [completionCommand()],
  };
  for (const [heading, commands] of Object.entries(groups)) {
    for (const command of commands) program.addCommand(inheriting(command, program).helpGroup(heading));
  }
  program.addCommand(inheriting(completeCommand(program), program), { hidden: true });
}

/** A command that is added whole does not take on the program's handling of errors by itself. */
function inheriting(command: Command, program: Command): Command {
  for (const inner of command.commands) inheriting(inner, program);
  return command.copyInheritedSettings(program);
}
