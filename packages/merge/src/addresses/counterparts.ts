import type { Files } from '@veranda/krm';
import type { Doc } from '../documents/document';
import { matchDocuments } from '../documents/match-documents';
import { changedPaths } from '../documents/read-changed';
import { type Address, addressOf, docsIn, findDoc } from './address';

/** Follows documents from one version of a package to another, as a merge would. */
export function docFollower(from: Files, to: Files): (doc: Doc) => Doc | undefined {
  const { data, read } = changedPaths([from, to]);
  const keyOf = ({ file, offset }: Doc): string => `${offset} ${file}`;
  const pairs = new Map([...matchDocuments(read(from), read(to)).pairs].map(([older, newer]) => [keyOf(older), newer]));
  return (doc) =>
    data.includes(doc.file) ? pairs.get(keyOf(doc)) : docsIn(to, doc.file).find(({ offset }) => offset === doc.offset);
}

/** The same for addresses. Undefined where the other version lacks the resource. */
export function addressFollower(from: Files, to: Files): (address: Address) => Address | undefined {
  const follow = docFollower(from, to);
  return (address) => {
    const doc = findDoc(from, address);
    const counterpart = doc ? follow(doc) : findDoc(to, address);
    return counterpart && addressOf(counterpart, address.path);
  };
}
