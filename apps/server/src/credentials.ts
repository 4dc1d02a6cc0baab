import { VerandaError } from '@veranda/krm';
import { type CredentialSettings, GitCredentials, KubeClient, type SecretPlace } from '@veranda/store';
import type { Config } from './config';
import { kubeconfigFiles } from './connections';

type Settings = Pick<Config, 'credentials' | 'clusters' | 'kubeconfig'>;

const IN_CLUSTER_TIMEOUT_MS = 10_000;

export function openCredentials(config: Settings, isShared: boolean): GitCredentials {
  return new GitCredentials(config.credentials, {
    placeOf: (secret) => placeOf(secret, config),
    ignoresUnknown: !isShared,
  });
}

/** With a client of its own, since the control repository is read before any cluster is connected. */
function placeOf(
  { name, namespace, cluster }: NonNullable<CredentialSettings['secret']>,
  config: Settings,
): SecretPlace {
  if (cluster === undefined) return { client: new KubeClient('in-cluster', IN_CLUSTER_TIMEOUT_MS), name, namespace };
  const connection = config.clusters.find((other) => other.name === cluster);
  if (!connection) {
    const message = `The Secret "${name}" is to be read from the cluster "${cluster}". Add that to \`clusters\` in the config file.`;
    throw new VerandaError('invalid', 'bad-config', message);
  }
  const { context, kubeconfig, timeoutSeconds } = connection;
  const files = kubeconfigFiles(kubeconfig ? connection : config);
  const client = new KubeClient(context === undefined ? 'in-cluster' : { files, context }, timeoutSeconds * 1000);
  return { client, name, namespace: namespace ?? connection.namespace };
}
