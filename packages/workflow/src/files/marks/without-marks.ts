import { baseNameOf, type Files, remembered, textOf, withTexts } from '@veranda/krm';
import { SOURCE_IGNORE } from '@veranda/store';
import { ARGO_SOURCE, isOwnArgoSource } from './argo-source';
import { withoutLocalConfig } from './local-config';
import { withoutSkipMarker } from './skip-marker';
import { withoutIgnoreEntries } from './source-ignore';

/** The user's own files, to the byte. Marks are taken off on every read, so they are never edited, merged or compared. */
export const withoutMarks = remembered((files: Files): Files => {
  const changed = [...files].flatMap(([path, file]): [string, string | null][] => {
    const text = textOf(file);
    const own = text?.includes('Veranda') ? ownPartOf(path, text) : text;
    return own === text ? [] : [[path, own ?? null]];
  });
  return changed.length > 0 ? withTexts(files, changed) : files;
});

function ownPartOf(path: string, text: string): string | undefined {
  const name = baseNameOf(path);
  if (name === SOURCE_IGNORE) return withoutIgnoreEntries(text);
  if (name === ARGO_SOURCE && isOwnArgoSource(text)) return undefined;
  return /\.(ya?ml|json)$/.test(name) ? withoutLocalConfig(withoutSkipMarker(text)) : text;
}
