import { join } from 'node:path';
import { bareRepository, git, scratchFolder } from '@veranda/testing';
import { expect, it } from 'vitest';
import { outcome, publish } from '../testing/actions';
import { newCache, storeOn, writeScript } from '../testing/caches.test.support';

it("publishes through the user's ssh command, and names ssh's failures", async () => {
  const remote = bareRepository();
  const through = (script: string, path = remote) => {
    const env = { GIT_SSH_COMMAND: writeScript(join(scratchFolder(), 'ssh'), script) };
    return storeOn(`git@127.0.0.1:${path}`, newCache({ env }));
  };
  const failingWith = (words: string) => outcome(through(`echo "${words}" >&2; exit 255`).list());
  // The last argument is the command that the server would run.
  const serve = 'for command; do :; done; exec sh -c "$command"';

  await publish(through(serve), 'web', 'first');
  expect(git(remote, 'tag')).toBe('web/v1');
  expect(await outcome(through(serve, `${remote}x`).list())).toBe('repository-not-found');
  expect(await failingWith('Host key verification failed.')).toBe('unknown-host-key');
  expect(await failingWith('git@127.0.0.1: Permission denied (publickey).')).toBe('bad-credentials');
  expect(await failingWith('ssh: connect to host 127.0.0.1 port 22: Connection refused')).toBe('host-unreachable');
});
