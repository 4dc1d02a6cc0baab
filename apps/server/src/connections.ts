import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { VerandaError } from '@veranda/krm';
import { listContexts } from '@veranda/store';
import { type Connection, connectionSchema } from '@veranda/workflow/connection';
import type { Config } from './config';

export interface ClusterFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
  readonly inCluster?: boolean;
}

/** As kubectl chooses them. They are read only once someone asks for a cluster. */
export function kubeconfigFiles({ kubeconfig }: Pick<Config, 'kubeconfig'>): string[] {
  if (kubeconfig) return [kubeconfig];
  const listed = process.env.KUBECONFIG;
  return listed ? listed.split(delimiter).filter(Boolean) : [join(homedir(), '.kube', 'config')];
}

/** The config with the cluster that the flags ask for, if they ask for one. */
export async function withClusterFlags(written: Config, flags: ClusterFlags): Promise<Config> {
  const { kubeconfig, context, namespace, inCluster } = flags;
  if (!kubeconfig && !context && !inCluster) {
    if (namespace) throw refusal('--namespace needs a cluster. Add --context, --kubeconfig or --in-cluster.');
    return written;
  }
  const chosen = inCluster ? undefined : await chooseContext(kubeconfigFiles(kubeconfig ? flags : written), context);
  const connection = connectionOf({ kubeconfig, context: chosen, namespace, inCluster });
  return { ...written, clusters: [connection, ...written.clusters.filter(({ name }) => name !== connection.name)] };
}

async function chooseContext(files: readonly string[], wanted: string | undefined): Promise<string> {
  const contexts = await listContexts(files);
  const found = contexts.find(({ name, current }) => (wanted ? name === wanted : current));
  if (found) return found.name;
  const names = contexts.map(({ name }) => name).join(', ') || 'none';
  const lack = wanted ? `no context "${wanted}"` : 'no current context';
  throw refusal(`${files.join(', ')} has ${lack}. Give --context one of its contexts: ${names}.`);
}

function connectionOf(flags: ClusterFlags): Connection {
  // Contexts have names such as arn:aws:eks:…:cluster/prod, whose end tells the most.
  const words = (flags.context ?? 'in-cluster').toLowerCase().replace(/[^a-z\d]+/g, '-');
  const name = words.slice(-63).replace(/^-|-$/g, '') || 'cluster';
  const { data } = connectionSchema.safeParse({ ...flags, name });
  if (data) return data;
  throw refusal(`"${flags.namespace}" cannot name a namespace.`);
}

function refusal(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-flags', message);
}
