import {
  annotationOf,
  type Files,
  fingerprint,
  getField,
  isEncrypted,
  isEncryptedFile,
  KPTFILE,
  mapAt,
  parseYaml,
  readPackage,
  sameFile,
  textOf,
} from '@veranda/krm';
import { changedFields } from '@veranda/merge';
import { INJECTED, kptfileOf, OWN_KEYS, OWNER, ownerOf } from '../files/ownership';
import { findContext } from '../files/package-files';
import { cannotEdit } from './kinds/kind';

/** Refuses what no bulk edit may do to a package. */
export function checkEdit(before: Files, after: Files, mayUpgrade = false): void {
  for (const [path, file] of before) {
    if (!sameFile(file, after.get(path)) && !keepsEncrypted(textOf(file) ?? '', textOf(after.get(path)) ?? ''))
      throw cannotEdit(`${path} is encrypted with SOPS, and this would break its MAC. Edit it with sops.`);
  }
  if (before.has(KPTFILE) && !after.has(KPTFILE))
    throw cannotEdit('This would delete the Kptfile, which a package needs.');
  const [was, now] = [kptfileOf(before), kptfileOf(after)];
  if (
    !mayUpgrade &&
    JSON.stringify([was.upstream, was.upstreamLock]) !== JSON.stringify([now.upstream, now.upstreamLock])
  )
    throw cannotEdit('This would change the upstream in the Kptfile without its content. Upgrade the package instead.');
  const [given, left] = [variantsWork(before), variantsWork(after)];
  const changed = [...given].find(([what, value]) => left.get(what) !== value);
  if (changed)
    throw cannotEdit(
      `This would change ${changed[0]}, which the package's variant supplies and would put back. Change the variant, or its set.`,
    );
}

export function keepsEncrypted(before: string, after: string): boolean {
  if (before === after || !before.includes('ENC[')) return true;
  const encryptedIn = (text: string): string =>
    parseYaml(text)
      .parts.flatMap(({ document }) => (isEncrypted(document.value) ? document.text : []))
      .join('');
  return !isEncryptedFile(before) && encryptedIn(before) === encryptedIn(after);
}

/** What a variant has put into a package, as the package itself tells. So it holds for Porch's variants too. */
function variantsWork(files: Files): Map<string, string> {
  const kptfile = kptfileOf(files);
  const { mutators = [], validators = [] } = kptfile.pipeline ?? {};
  const annotations = kptfile.metadata?.annotations ?? {};
  const work = new Map<string, string>();
  const steps = [...mutators, ...validators].filter(({ name }) => name?.startsWith('PackageVariant.'));
  if (steps.length > 0) work.set('a step of the pipeline', JSON.stringify(steps));
  if (ownerOf(kptfile)) work.set('a mark in the Kptfile', JSON.stringify([annotations[OWNER], annotations[OWN_KEYS]]));
  for (const key of annotations[OWN_KEYS]?.split(',') ?? [])
    work.set(`${key} in the package context`, fingerprint(getField(mapAt(findContext(files)?.value, 'data'), key)));
  for (const { file, index, value } of readPackage(files).resources)
    if (annotationOf(value, INJECTED) !== undefined)
      work.set(index > 0 ? `resource ${index + 1} of ${file}` : file, fingerprint(value.data ?? value.spec));
  return work;
}

/** What a diff does not say by itself. */
export function warningsAbout(before: Files, after: Files): string[] {
  const paths = changedFields(before, after).map(({ after: { path } }) => path);
  const has = (...keys: string[]): boolean => paths.some((path) => keys.some((key) => path.includes(key)));
  const isInTemplate = paths.some((path) => path.includes('template') && path.includes('metadata'));
  return [
    ...(has('selector', 'podSelector')
      ? ['It changes selectors. A cluster refuses that for a workload that exists.']
      : []),
    ...(isInTemplate ? ['It changes the metadata of pod templates, which restarts their pods.'] : []),
  ];
}
