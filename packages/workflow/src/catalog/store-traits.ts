/** How a kind of store differs from the others. The rules ask this, and never which store it is. */
export interface StoreTraits {
  /** For messages. */
  readonly name: string;
  /** Whether it must be asked for news. Otherwise its source watches it. */
  readonly isPolled: boolean;
  /** Whether it renders each save itself, with functions that may not run here. */
  readonly rendersOnSave: boolean;
  /** Whether a proposal can still be saved onto. */
  readonly amendsProposals: boolean;
  /** Whether each version holds its whole history. Otherwise steps may be missing, or be recorded later. */
  readonly keepsHistory: boolean;
  /** Whether publishing can put Flux's default exclusions at the top of the repository, outside the package. */
  readonly restatesFluxDefaults: boolean;
  /** Where its packages' variants are made, if another controller reconciles them. */
  readonly variantsLiveIn?: string;
}

export const GIT_TRAITS: StoreTraits = {
  name: 'Git',
  isPolled: true,
  rendersOnSave: false,
  amendsProposals: true,
  keepsHistory: true,
  restatesFluxDefaults: true,
};
