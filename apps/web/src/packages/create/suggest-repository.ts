import { deniedIn, type Repository } from '@veranda/api';

/** Where a new package most likely belongs: clones go to a site, and all else starts as a blueprint. */
export function suggestRepository(repositories: readonly Repository[] = [], clonedFrom?: string): string | undefined {
  const isClone = clonedFrom !== undefined;
  const isDemo = repositories.some(({ name, demo }) => demo && name === clonedFrom);
  const others = repositories
    .filter((it) => it.name !== clonedFrom && it.state !== 'failing' && !deniedIn(it).create)
    // Real work should not go with the demo when that is removed, nor the demo's packages end up among it.
    .sort((a, b) => Number(a.demo !== isDemo) - Number(b.demo !== isDemo));
  return (others.find(({ deployment }) => deployment === isClone) ?? others[0])?.name ?? clonedFrom;
}
