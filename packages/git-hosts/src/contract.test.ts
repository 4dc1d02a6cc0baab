import {
  type HostDouble,
  type HostUnderTest,
  hasProgram,
  startGiteaHost,
  startGitHubDouble,
  startGitLabDouble,
} from '@veranda/testing';
import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { hostContract } from './testing/contract.test.support';
import { holdToDescription } from './testing/description.test.support';

const HOSTS: [name: string, start: () => Promise<HostUnderTest>, programs: string[]][] = [
  ['a real Gitea', startGiteaHost, ['gitea', 'openssl', 'ssh-keygen']],
  ['the double of GitHub', startGitHubDouble, ['ssh-keygen']],
  ['the double of GitLab', startGitLabDouble, ['ssh-keygen']],
];

for (const [name, start, programs] of HOSTS) {
  describe.skipIf(!hasProgram(...programs))(name, () => {
    let server: HostUnderTest | HostDouble;
    beforeAll(async () => {
      server = await start();
    });
    afterAll(() => server?.stop());
    beforeEach(() => {
      if ('watch' in server) holdToDescription(server);
    });
    hostContract(() => server);
  });
}
