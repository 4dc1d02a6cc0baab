import { groupBy } from '@veranda/krm';
import type { Actor } from '@veranda/store';
import type { Repository } from '../catalog/repository';
import type { PackageAddress, Revision } from '../catalog/revision';
import type { ReconcileOutcome, VariantSource, VariantStatus } from './desired/variant-source';

export interface ForeignVariants extends VariantSource {
  /** Whether the packages of this repository have their variants here. */
  serves(repository: Repository): boolean;
}

/** The variants of all sources. What no other source claims is Veranda's own. */
export class Fleet implements VariantSource {
  private readonly others: ForeignVariants[] = [];

  constructor(private readonly own: VariantSource) {}

  addSource(source: ForeignVariants): void {
    this.others.push(source);
  }

  list(): VariantStatus[] {
    return [this.own, ...this.others].flatMap((source) => source.list());
  }

  find(name: string): VariantStatus | undefined {
    return this.sourceOf(name).find(name);
  }

  packageOf(name: string): PackageAddress | undefined {
    return this.sourceOf(name).packageOf(name);
  }

  async reconcile(names: readonly string[]): Promise<ReconcileOutcome[]> {
    const groups = [...groupBy(names, (name) => this.sourceOf(name))];
    return (await Promise.all(groups.map(([source, own]) => source.reconcile(own)))).flat();
  }

  async setUpstream(names: readonly string[], revision: Revision, actor: Actor): Promise<void> {
    for (const [source, own] of groupBy(names, (name) => this.sourceOf(name)))
      await source.setUpstream(own, revision, actor);
  }

  ownerOf(revision: Revision): string | undefined {
    return this.sourceFor(revision).ownerOf(revision);
  }

  authorsOf(proposal: Revision): Promise<Actor[]> {
    return this.sourceFor(proposal).authorsOf(proposal);
  }

  private sourceOf(name: string): VariantSource {
    return this.others.find((source) => source.find(name)) ?? this.own;
  }

  private sourceFor({ repository }: Revision): VariantSource {
    return this.others.find((source) => source.serves(repository)) ?? this.own;
  }
}
