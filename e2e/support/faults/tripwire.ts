import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { scratchFolder } from '@veranda/testing';
import type { Server } from '../server';

/** Every write runs these, in this order. */
const COMMANDS = ['fast-import', 'push', 'update-ref'] as const;

export interface Moment {
  readonly command: (typeof COMMANDS)[number];
  /** After `during`, git lives on without the server. With `along`, it dies too, as when a container is killed. */
  readonly when: 'before' | 'during' | 'along' | 'after';
}

/** A local remote's own git is a child of `push`, so killing that would be the remote's crash and not the server's. */
export const MOMENTS: readonly Moment[] = COMMANDS.flatMap((command) =>
  (['before', 'during', 'along', 'after'] as const).map((when) => ({ command, when })),
).filter(({ command, when }) => command !== 'push' || when !== 'along');

/**
 * A `git` for a server's PATH that runs the real one, and sends the server SIGKILL at a chosen moment. Moments are
 * counted in commands, and the command cannot end before the kill, so it falls within the write on any machine.
 */
export class Tripwire {
  private readonly folder = scratchFolder();
  readonly env = { PATH: this.folder + delimiter + process.env.PATH };

  constructor() {
    const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
    // Of commands that run side by side, only one can remove a wire's folder.
    const script = `#!/bin/sh
for word; do case $word in ${COMMANDS.join('|')})
  for wire in "${this.folder}/$word".*; do
    [ -d "$wire" ] && rmdir "$wire" 2>/dev/null || continue
    delay=\${wire%_*}; delay=\${delay##*_}
    read server < "${this.folder}/server"
    case $wire in
      *_before) kill -9 $server; exit 1;;
      *_during) (sleep $delay; kill -9 $server) & ;;
      *_along) (sleep $delay; kill -9 $server $PPID -$$) & ;;
      *_after) "${git}" "$@"; kill -9 $server; exit;;
    esac
    break
  done;;
esac; done
exec "${git}" "$@"
`;
    writeFileSync(join(this.folder, 'git'), script, { mode: 0o755 });
  }

  /** Lets `skip` such commands pass first, fewer than ten. `delayMs` counts from the start of the fatal one. */
  set(server: Server, { command, when }: Moment, delayMs: number, skip = 0): void {
    // Git's parent is the launcher, not the server.
    writeFileSync(join(this.folder, 'server'), `${server.pid}\n`);
    for (let at = 0; at <= skip; at++)
      mkdirSync(join(this.folder, `${command}.${at}_${delayMs / 1000}_${at < skip ? 'pass' : when}`));
  }
}
