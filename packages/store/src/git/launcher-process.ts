import type { FromLauncher, ToLauncher } from './launcher';
import { GitProcesses } from './processes';

const processes = new GitProcesses();

function answer(message: FromLauncher): void {
  process.send?.(message);
}

process.on('message', async (message: ToLauncher) => {
  if (message === 'stop') {
    await processes.stopAll();
    return process.disconnect();
  }
  const { id, command } = message;
  processes.run(command).then(
    (ending) => answer({ id, ending }),
    ({ code, message }: NodeJS.ErrnoException) => answer({ id, failure: { code, message } }),
  );
});

process.on('disconnect', () => process.exit());
