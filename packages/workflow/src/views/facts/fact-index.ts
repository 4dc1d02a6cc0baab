import type { Compute } from '@veranda/krm';
import { LRUCache } from 'lru-cache';
import type { Revision } from '../../catalog/revision';
import { factsOf, type PackageFacts } from './package-facts';

interface Reading {
  readonly version: string;
  readonly facts: Promise<PackageFacts>;
}

/** What each package holds that can be searched for. Searches overlap as someone types, and share it. */
export class FactIndex {
  /** By package, so that a new version takes the place of the old. */
  private readonly known = new LRUCache<string, Reading>({ maxSize: 500_000 });

  constructor(private readonly compute: Compute) {}

  of(revision: Revision): Promise<PackageFacts> {
    const key = `${revision.repository.settings.name} ${revision.stored.package}`;
    const version = `${revision.id} ${revision.stored.version}`;
    const known = this.known.get(key);
    if (known?.version === version) return known.facts;
    const reading = { version, facts: revision.files().then((files) => this.compute(factsOf, files)) };
    this.known.set(key, reading, { size: 1 });
    const isCurrent = (): boolean => this.known.peek(key) === reading;
    reading.facts.then(
      ({ facts }) => isCurrent() && this.known.set(key, { ...reading }, { size: facts.length + 1 }),
      () => isCurrent() && this.known.delete(key),
    );
    return reading.facts;
  }
}
