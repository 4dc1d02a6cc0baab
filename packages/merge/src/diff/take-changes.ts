// Single changes of a diff, taken over or taken back.

import { type Files, groupBy, sameValue, type Value } from '@veranda/krm';
import type { Address } from '../addresses/address';
import { readField } from '../addresses/read-field';
import { type Content, contentOf, writeField } from '../addresses/write-field';
import { subjectKey } from '../format-steps';
import type { Change, Subject } from '../model';
import { diffPackages } from './diff-packages';

function addressOf({ file, resource, path }: Subject): Address {
  return { file, resource, path, own: null, mark: null };
}

/** With its quotes and its comment, where it can be found by its subject. */
function contentIn(files: Files, subject: Subject, value: Value | undefined): Content {
  const field = readField(files, addressOf(subject));
  const written = field.present && sameValue(field.value, value) ? contentOf(field.text) : undefined;
  return written && sameValue(written.value, value) ? written : { value };
}

/** Gives the thing at `to` what a change made of it in `after`. */
export function copyChange(files: Files, to: Omit<Subject, 'path'>, change: Change, after: Files): Files {
  return writeField(files, addressOf({ ...to, path: change.path }), contentIn(after, change, change.after));
}

/** `after` without some of its changes. `stuck` are those that cannot be taken back while the others stay. */
export function withoutChanges(
  before: Files,
  after: Files,
  left: readonly Change[],
): { files: Files; stuck: Change[] } {
  const keys = new Set(left.map(subjectKey));
  let files = after;
  for (const [file, changes] of groupBy(diffPackages(before, after), (change) => change.file)) {
    const own = changes.filter((change) => keys.has(subjectKey(change)));
    if (own.length === changes.length) {
      const restored = new Map(files);
      for (const path of [file, ...own.flatMap((it) => (it.change === 'moved' ? String(it.before) : []))]) {
        const old = before.get(path);
        if (old) restored.set(path, old);
        else restored.delete(path);
      }
      files = restored;
    } else {
      // From the end, since an entry of a list may go by its position.
      for (const change of own.toReversed().filter((it) => it.change !== 'moved' && it.change !== 'reordered'))
        files = writeField(files, addressOf(change), contentIn(before, change, change.before));
    }
  }
  return { files, stuck: diffPackages(before, files).filter((change) => keys.has(subjectKey(change))) };
}
