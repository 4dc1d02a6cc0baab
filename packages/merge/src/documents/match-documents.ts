import {
  fingerprint,
  folderOf,
  groupBy,
  isKptfilePath,
  isKustomizationPath,
  sameValue,
  type Value,
} from '@veranda/krm';
import { type Doc, isJsonPath } from './document';
import { bodyOf, type Candidate, rankPairs } from './likeness';
import type { Reading } from './read-changed';

/** How alike two resources of different names must be to count as one that was renamed. */
const RENAME_LIKENESS = 0.7;

type KeyOf = (doc: Doc) => string | undefined;
type Pair = Pick<Candidate, 'older' | 'newer'>;
type Choose = (older: Doc[], newer: Doc[]) => Pair[];

const inFile: KeyOf = ({ file }) => file;
// JSON cannot hold the comments of YAML, so no resource is followed from one to the other.
const anywhere: KeyOf = ({ file }) => String(isJsonPath(file));
const inFolder: KeyOf = (doc) => `${anywhere(doc)} ${folderOf(doc.file)}`;
const own: KeyOf = (doc) => doc.own;
const mark: KeyOf = (doc) => doc.mark;
const ownAndMark: KeyOf = (doc) => doc.own && `${doc.own} ${doc.mark}`;
const dataOf = ({ content, document }: Doc): Value => content ?? document.text.split(/\r?\n/).filter(Boolean);

/** Pairs the documents of two snapshots in passes, from the surest evidence to the weakest. */
export class Matching {
  /** The newer document of each older one that has one. */
  readonly pairs = new Map<Doc, Doc>();
  /** Newer documents that were paired by their likeness alone. */
  readonly guessed = new Set<Doc>();
  private readonly older: Set<Doc>;
  private readonly newer: Set<Doc>;

  constructor(older: Iterable<Doc>, newer: Iterable<Doc>) {
    this.older = new Set(older);
    this.newer = new Set(newer);
  }

  /** The newer documents that have no older one. */
  get added(): Doc[] {
    return [...this.newer];
  }

  /** A copy carries its original's marks, so the document that also kept the name is served first. */
  byIdentity(): this {
    const isOneOfItsFile: KeyOf = ({ file, content }) =>
      content !== undefined && (isKptfilePath(file) || isKustomizationPath(file) || isJsonPath(file)) ? '' : undefined;
    this.pass(inFile, mostAlike, isOneOfItsFile);
    for (const scope of [inFile, inFolder]) this.pass(scope, mostAlike, ownAndMark);
    for (const scope of [inFile, inFolder]) this.byMarks(scope, mostAlike);
    this.pass(inFile, inOrder, (doc) => (doc.own ? undefined : fingerprint(dataOf(doc))));
    return this.pass(inFile, mostAlike, (doc) => (doc.own ? undefined : `${doc.label} ${doc.content === undefined}`));
  }

  /** Overlays repeat an identity in many folders, so such a copy has moved only if its data is the same. */
  acrossFolders(olderSide: Reading, newerSide: Reading): this {
    const onlyCopies: Choose = (older, newer) =>
      mostAlike(older, newer).filter((pair) => olderSide.isOnlyCopy(pair.older) && newerSide.isOnlyCopy(pair.newer));
    this.pass(anywhere, onlyCopies, ownAndMark).byMarks(anywhere, onlyCopies);
    const sameData: Choose = (older, newer) =>
      mostAlike(older, newer).filter((pair) => sameValue(pair.older.content, pair.newer.content));
    return this.pass(anywhere, this.guessing(sameData), own);
  }

  /** Finds resources whose namespace, API group or name changed without a mark to say so. */
  byLikeness(): this {
    const kindAndName: KeyOf = ({ own, identity }) => own && `${identity.kind} ${identity.name}`;
    const kind: KeyOf = ({ own, identity }) => own && `${identity.group} ${identity.kind}`;
    const sole: Choose = (older, newer) => (older.length === 1 && newer.length === 1 ? inOrder(older, newer) : []);
    this.pass(inFile, sole, kindAndName).pass(inFolder, this.guessing(sole), kindAndName);
    const unlessCopy: KeyOf = (doc) => (doc.own === doc.mark ? kind(doc) : undefined);
    for (const scope of [inFile, inFolder]) this.pass(scope, this.guessing(renamed), kind, unlessCopy);
    return this;
  }

  /** An upstream that is itself a clone has marks of its own, which its copies may or may not have kept. */
  private byMarks(scope: KeyOf, choose: Choose): void {
    this.pass(scope, choose, mark).pass(scope, choose, own, mark).pass(scope, choose, own);
  }

  private guessing(choose: Choose): Choose {
    return (older, newer) => {
      const pairs = choose(older, newer);
      for (const pair of pairs) this.guessed.add(pair.newer);
      return pairs;
    };
  }

  private pass(scope: KeyOf, choose: Choose, olderKey: KeyOf, newerKey: KeyOf = olderKey): this {
    if (this.older.size === 0 || this.newer.size === 0) return this;
    const scoped = (keyOf: KeyOf, doc: Doc): string | undefined => {
      const key = keyOf(doc);
      return key === undefined ? undefined : `${scope(doc)}\n${key}`;
    };
    const groups = groupBy(this.newer, (doc) => scoped(newerKey, doc));
    for (const [key, rivals] of groupBy(this.older, (doc) => scoped(olderKey, doc))) {
      const group = groups.get(key);
      for (const { older, newer } of group ? choose(rivals, group) : []) {
        this.pairs.set(older, newer);
        this.older.delete(older);
        this.newer.delete(newer);
      }
    }
    return this;
  }
}

export function matchDocuments(older: Reading, newer: Reading): Matching {
  return new Matching(older.docs, newer.docs).byIdentity().acrossFolders(older, newer).byLikeness();
}

function inOrder(older: Doc[], newer: Doc[]): Pair[] {
  return older.slice(0, newer.length).map((doc, index) => ({ older: doc, newer: newer[index] as Doc }));
}

function mostAlike(older: Doc[], newer: Doc[]): Pair[] {
  const ranked = older.length + newer.length > 2 ? rankPairs(older, newer, dataOf) : [];
  if (ranked.length === 0) return inOrder(older, newer);
  const taken = new Set<Doc>();
  return ranked.filter(
    (pair) => !taken.has(pair.older) && !taken.has(pair.newer) && taken.add(pair.older).add(pair.newer),
  );
}

/** Only where there is no rival: a wrong guess would carry an edit to another resource. */
function renamed(older: Doc[], newer: Doc[]): Pair[] {
  const alike = rankPairs(older, newer, bodyOf).filter(({ likeness }) => likeness >= RENAME_LIKENESS);
  const [byOlder, byNewer] = [groupBy(alike, (pair) => pair.older), groupBy(alike, (pair) => pair.newer)];
  return alike.filter((pair) => byOlder.get(pair.older)?.length === 1 && byNewer.get(pair.newer)?.length === 1);
}
