import { mkdirSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { gitBackend } from '@veranda/store/testing/git-backend';
import type { HostAccount } from './host-under-test';
import type { RepositoryModel } from './model';

const HOOK = `#!/bin/sh
while read -r old new ref; do
  case " $CLOSED_REFS " in *" $ref "*) echo "$REFUSAL $ref" >&2; exit 1 ;; esac
  case " $SIGNED_REFS " in *" $ref "*)
    for commit in $(git rev-list "$old..$new"); do
      git cat-file commit "$commit" | grep -q '^gpgsig ' || { echo "Commits must be signed: $ref" >&2; exit 1; }
    done ;;
  esac
done
`;

export function installHook(root: string): void {
  mkdirSync(join(root, 'hooks'));
  writeFileSync(join(root, 'hooks', 'pre-receive'), HOOK, { mode: 0o755 });
}

export interface GitRequest {
  readonly root: string;
  readonly repository: RepositoryModel | undefined;
  readonly account: HostAccount | undefined;
  /** What the host says to a push to a protected branch. */
  readonly refusal: string;
}

export function serveGit(
  { root, repository, account, refusal }: GitRequest,
  request: IncomingMessage,
  response: ServerResponse,
): unknown {
  if (!account) return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  if (!repository) return response.writeHead(404).end();
  if (account === 'reader' && request.url?.endsWith('git-receive-pack')) return response.writeHead(403).end();
  repository.noticePushes();
  const refs = (isMeant: (branch: string) => unknown): string =>
    [...repository.protections.keys()].flatMap((branch) => (isMeant(branch) ? `refs/heads/${branch}` : [])).join(' ');
  const closed = refs((branch) => !repository.mayPush(account, branch));
  const signed = refs((branch) => repository.protections.get(branch)?.signatures);
  const settings = [
    `'receive.hideRefs=${repository.host.manners.pullRefs}'`,
    "'uploadpack.allowFilter=true'",
    "'uploadpack.allowAnySHA1InWant=true'",
    ...(closed || signed ? [`'core.hooksPath=${join(root, 'hooks')}'`] : []),
  ];
  const variables = { CLOSED_REFS: closed, SIGNED_REFS: signed, REFUSAL: refusal };
  return gitBackend(root, { ...variables, GIT_CONFIG_PARAMETERS: settings.join(' ') })(request, response);
}
