import { type Files, KPTFILE, type Kptfile, readKptfile, textOf } from '@veranda/krm';

/** On a Kptfile: the variant that looks after the package. */
export const OWNER = 'veranda.dev/variant';
/** On a Kptfile: the context keys that its variant sets or removes, so that one dropped from the spec can be undone. */
export const OWN_KEYS = 'veranda.dev/variant-context-keys';

export function kptfileOf(files: Files): Kptfile {
  return readKptfile(textOf(files.get(KPTFILE)) ?? '').kptfile;
}

export function ownerOf(kptfile: Kptfile): string | undefined {
  return kptfile.metadata?.annotations?.[OWNER];
}

/** The number in a workspace named `packagevariant-<n>`, else 0. */
export function workspaceNumber(workspace: string): number {
  return Number(/^packagevariant-(\d{1,9})$/.exec(workspace)?.[1] ?? 0);
}

/** On a resource: the source that was injected into it. */
export const INJECTED = 'kpt.dev/injected-resource';
