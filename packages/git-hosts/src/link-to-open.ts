import { addressOf, type WebAddress, webAddressOf } from './finding/web-address';

/** The page where a person opens a pull request. On a host that its address does not give away, the repository's page. */
export function linkToOpen(url: string, head: string, base: string): string | undefined {
  const address = webAddressOf(url);
  if (!address) return undefined;
  const { host, origin, isWeb, parts } = address;
  const page = addressOf(origin, parts);
  const range = [base, head].map((branch) => branch.split('/').map(encodeURIComponent).join('/')).join('...');
  if (host === 'github.com') return `${page}/compare/${range}?expand=1`;
  if (host === 'codeberg.org') return `${page}/compare/${range}`;
  if (host === 'gitlab.com') {
    const branches = { 'merge_request[source_branch]': head, 'merge_request[target_branch]': base };
    return withQuery(`${page}/-/merge_requests/new`, branches);
  }
  if (host === 'bitbucket.org') return withQuery(`${page}/pull-requests/new`, { source: head, dest: base });
  const azure = azurePage(address);
  if (azure) return withQuery(`${azure}/pullrequestcreate`, { sourceRef: head, targetRef: base });
  const bitbucket = dataCenterPage(address);
  if (bitbucket) {
    const branches = { sourceBranch: `refs/heads/${head}`, targetBranch: `refs/heads/${base}` };
    return `${bitbucket}/pull-requests?create&${new URLSearchParams(branches)}`;
  }
  return isWeb ? page : undefined;
}

function azurePage({ host, origin, isWeb, parts }: WebAddress): string | undefined {
  if (isWeb) return parts.at(-2) === '_git' ? addressOf(origin, parts) : undefined;
  if (!['ssh.dev.azure.com', 'vs-ssh.visualstudio.com'].includes(host) || parts.length !== 4) return undefined;
  return addressOf('https://dev.azure.com', parts.slice(1).toSpliced(2, 0, '_git'));
}

/** Bitbucket Data Center serves git under `scm`. Its SSH addresses do not tell where its pages are. */
function dataCenterPage({ origin, isWeb, parts }: WebAddress): string | undefined {
  const [scm, owner = '', name = ''] = parts.slice(-3);
  if (!isWeb || parts.length < 3 || scm !== 'scm') return undefined;
  const place = owner.startsWith('~') ? ['users', owner.slice(1)] : ['projects', owner.toUpperCase()];
  return addressOf(origin, [...parts.slice(0, -3), ...place, 'repos', name]);
}

function withQuery(page: string, query: Record<string, string>): string {
  return `${page}?${new URLSearchParams(query)}`;
}
