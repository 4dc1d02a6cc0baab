import { VerandaError } from '@veranda/krm';
import { remoteKey } from '../address/remote-key';

/** What may be fetched for users' files, and how patiently. */
export interface FetchRules {
  /** Without the list, any host may be asked. */
  readonly allowedHosts?: readonly string[] | undefined;
  readonly localPaths: boolean;
  readonly timeoutSeconds: number;
  readonly refreshSeconds: number;
  readonly maxFileMegabytes: number;
}

type Policy = Pick<FetchRules, 'allowedHosts' | 'localPaths'>;

export function checkHost({ allowedHosts }: Policy, host: string): void {
  const allows = (pattern: string): boolean =>
    pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern;
  if (!allowedHosts || allowedHosts.some((pattern) => allows(pattern.toLowerCase()))) return;
  const message = `The host ${host} is not allowed here. An operator can add it to \`kustomize.allowedHosts\`.`;
  throw new VerandaError('forbidden', 'host-not-allowed', message);
}

export function checkRemote(policy: Policy, remote: string): void {
  const [authority = ''] = remoteKey(remote).split('/');
  if (authority !== '') checkHost(policy, authority.replace(/:\d+$/, ''));
  else if (!policy.localPaths) {
    const message = "Repositories on the server's own disk are not allowed here. Name one on a git host.";
    throw new VerandaError('forbidden', 'local-path-not-allowed', message);
  }
}
