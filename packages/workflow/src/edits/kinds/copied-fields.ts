import { filesFromTexts, identityLabel, identityOf, isEncryptedResource, readPackage } from '@veranda/krm';
import { type Change, copyChange } from '@veranda/merge';
import { z } from 'zod';
import { type Applied, type EditKind, ENCRYPTED } from './kind';

/** A field in which another target's output differs. */
export interface CopiedField {
  /** The resource that gets it. */
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly change: Change;
  /** The text of its counterpart there. */
  readonly source: string;
}

/** A promotion works it out, and no request names it. */
export const copiedFieldsEdit: EditKind<readonly CopiedField[]> = {
  schema: z.never(),
  subject: 'charts',
  titleOf: () => 'Copy fields',
  apply(fields, given): Applied {
    const { resources } = readPackage(given);
    let [files, isMatched, isEncrypted] = [given, false, false];
    // From the end, since an entry of a list may go by its position.
    const removals = fields.filter(({ change }) => change.change === 'removed').reverse();
    for (const field of [...fields.filter((it) => !removals.includes(it)), ...removals]) {
      const { kind, namespace, name, change, source } = field;
      for (const resource of resources) {
        const own = identityOf(resource.value);
        if (own.kind !== kind || own.name !== name || own.namespace !== namespace) continue;
        isMatched = true;
        const to = { file: resource.file, resource: identityLabel(own) };
        if (isEncryptedResource(resource)) isEncrypted = true;
        else files = copyChange(files, to, change, filesFromTexts({ [change.file]: source }));
      }
    }
    return { files, isMatched, notes: isEncrypted ? [ENCRYPTED] : [] };
  },
};
