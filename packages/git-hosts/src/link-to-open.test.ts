import { expect, it } from 'vitest';
import { linkToOpen } from './link-to-open';

const AZURE = 'pullrequestcreate?sourceRef=veranda%2Fa%231&targetRef=main';
const DATA_CENTER = 'pull-requests?create&sourceBranch=refs%2Fheads%2Fveranda%2Fa%231&targetBranch=refs%2Fheads%2Fmain';

it.each([
  ['git@github.com:team/config.git', 'https://github.com/team/config/compare/main...veranda/a%231?expand=1'],
  ['https://codeberg.org/team/config', 'https://codeberg.org/team/config/compare/main...veranda/a%231'],
  [
    'https://gitlab.com/team/sub/config.git',
    'https://gitlab.com/team/sub/config/-/merge_requests/new?merge_request%5Bsource_branch%5D=veranda%2Fa%231&merge_request%5Btarget_branch%5D=main',
  ],
  [
    'https://acme@dev.azure.com/acme/My%20Shop/_git/config',
    `https://dev.azure.com/acme/My%20Shop/_git/config/${AZURE}`,
  ],
  ['git@ssh.dev.azure.com:v3/acme/shop/config', `https://dev.azure.com/acme/shop/_git/config/${AZURE}`],
  ['https://acme.visualstudio.com/shop/_git/config', `https://acme.visualstudio.com/shop/_git/config/${AZURE}`],
  [
    'git@bitbucket.org:team/config.git',
    'https://bitbucket.org/team/config/pull-requests/new?source=veranda%2Fa%231&dest=main',
  ],
  ['https://example.com/bb/scm/ops/config.git', `https://example.com/bb/projects/OPS/repos/config/${DATA_CENTER}`],
  ['https://example.com/scm/~dev/config.git', `https://example.com/users/dev/repos/config/${DATA_CENTER}`],
  ['http://dev@git.example.com:3000/team/config.git', 'http://git.example.com:3000/team/config'],
  ['ssh://git@git.example.com:7999/ops/config.git', undefined],
  ['/srv/git/config.git', undefined],
])('links %s', (url, link) => {
  expect(linkToOpen(url, 'veranda/a#1', 'main')).toBe(link);
});
