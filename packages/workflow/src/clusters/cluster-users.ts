import type { Actor, KubeUser } from '@veranda/store';
import { LRUCache } from 'lru-cache';

/** Kubernetes keeps this prefix for its own users and groups, such as `system:masters`. */
const RESERVED = 'system:';

/** Who the people that have signed in are to a cluster: their email, and the groups of their last request. */
export class ClusterUsers {
  private readonly groups = new LRUCache<string, readonly string[]>({ max: 100_000 });

  /** A cluster refuses a call if any of its groups may not be impersonated, so only `knownGroups` are passed on. */
  constructor(private readonly knownGroups: readonly string[]) {}

  meet({ email, groups }: Actor & { readonly groups: readonly string[] }): void {
    this.groups.set(
      email,
      groups.filter((group) => this.knownGroups.includes(group) && !group.startsWith(RESERVED)),
    );
  }

  /** Someone not met has no groups. */
  userOf({ email }: Actor): KubeUser {
    // A blank name would impersonate nobody, and so act with Veranda's own rights.
    const isOrdinary = /^\S/.test(email) && !email.startsWith(RESERVED);
    return { name: isOrdinary ? email : `veranda:${email}`, groups: this.groups.get(email) ?? [] };
  }
}
