import { groupBy, isInside, joinPaths, messageOf, type Value } from '@veranda/krm';
import { hasStatus, listOf, pathTo, remoteKey } from '@veranda/store';
import { z } from 'zod';
import type { RepositorySettings } from '../records/repository-objects';
import type { Cluster } from './cluster';
import { type Delivery, TOOLS, type Tool } from './delivery-tools';

export interface SeenDelivery extends Delivery {
  readonly cluster: string;
  readonly checkedAt: Date;
  /** Why it may be out of date. */
  readonly error: string | undefined;
}

interface Reading {
  readonly byRemote: ReadonlyMap<string, readonly Delivery[]>;
  readonly checkedAt: Date;
  readonly error?: string;
}

const objects = listOf(z.custom<Value>());

/** What Flux, Argo CD and Config Sync deliver to one cluster. A tool that cannot be read marks only its own. */
export class Deliveries {
  private readonly readings = new Map<Tool, Reading>();

  constructor(private readonly cluster: Cluster) {}

  get errors(): string[] {
    return [...this.readings.values()].flatMap(({ error }) => error ?? []);
  }

  /** All of them without their times, to tell whether there is news. */
  get digest(): string {
    return JSON.stringify([...this.readings.values()].map(({ byRemote, error }) => [[...byRemote], error]));
  }

  /** Those that deliver any part of a repository, or of one of its packages. */
  of({ url, branch, directory }: RepositorySettings, packageName = ''): SeenDelivery[] {
    const folder = joinPaths(directory, packageName);
    const { connection, error: away } = this.cluster;
    return [...this.readings.values()].flatMap(({ byRemote, checkedAt, error }) =>
      (byRemote.size > 0 ? (byRemote.get(remoteKey(url)) ?? []) : [])
        .filter(({ path }) => path === folder || isInside(path, folder) || isInside(folder, path))
        .filter(
          ({ ref = branch, path }) => [branch, `refs/heads/${branch}`].includes(ref) || ref.startsWith(`${path}/v`),
        )
        .map((delivery) => ({ ...delivery, cluster: connection.name, checkedAt, error: away ?? error })),
    );
  }

  async read(namespace: string): Promise<void> {
    await Promise.all(TOOLS.map((tool) => this.readTool(tool, namespace)));
  }

  private async readTool(tool: Tool, namespace: string): Promise<void> {
    try {
      const lists = await Promise.all(tool.needs.map((collection) => this.list(collection, namespace)));
      const byRemote = groupBy(tool.deliveries(lists), ({ url }) => remoteKey(url));
      this.readings.set(tool, { byRemote, checkedAt: new Date() });
    } catch (error) {
      const before = this.readings.get(tool) ?? { byRemote: new Map(), checkedAt: new Date() };
      this.readings.set(tool, { ...before, error: `${tool.needs[0]} cannot be read. ${messageOf(error)}` });
    }
  }

  /** In all namespaces, or where RBAC forbids that, in the connection's. */
  private async list(collection: string, namespace: string): Promise<Value[]> {
    const { client, groups } = this.cluster;
    const [plural = '', ...group] = collection.split('.');
    // A group's preferred version need not serve all of its kinds.
    for (const apiVersion of groups.get(group.join('.')) ?? []) {
      const found = await client.find(pathTo(apiVersion, undefined, plural), objects).catch((error: unknown) => {
        if (!hasStatus(error, 403)) throw error;
        return client.find(pathTo(apiVersion, namespace, plural), objects);
      });
      if (found) return found;
    }
    return [];
  }
}
