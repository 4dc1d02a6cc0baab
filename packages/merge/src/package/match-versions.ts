import type { Doc } from '../documents/document';
import { Matching, matchDocuments } from '../documents/match-documents';
import type { Versions } from '../documents/merge-document';
import type { Reading } from '../documents/read-changed';
import type { Sides } from '../model';

export interface Match extends Versions {
  /** A version that only its likeness ties to the base. */
  readonly guessed?: Doc | undefined;
}

/** Every document of the three sides, together with its other versions. */
export function matchVersions(readings: Sides<Reading>): Match[] {
  const upstream = matchDocuments(readings.base, readings.upstream);
  const local = matchDocuments(readings.base, readings.local);
  const additions = new Matching(upstream.added, local.added).byIdentity();
  return [
    ...readings.base.docs.map((base) => {
      const versions = { base, upstream: upstream.pairs.get(base), local: local.pairs.get(base) };
      const guessed = [versions.upstream, versions.local].find(
        (doc) => doc && (upstream.guessed.has(doc) || local.guessed.has(doc)),
      );
      return { ...versions, guessed };
    }),
    ...upstream.added.map((doc) => ({ base: undefined, upstream: doc, local: additions.pairs.get(doc) })),
    ...additions.added.map((doc) => ({ base: undefined, upstream: undefined, local: doc })),
  ];
}
