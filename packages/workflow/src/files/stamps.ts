// A condition names the content that it was set for at the end of its message, since kpt refuses any other field.

import { createHash } from 'node:crypto';
import {
  bytesOf,
  type Condition,
  cloneValue,
  comparePaths,
  type Files,
  fingerprint,
  isMap,
  KPTFILE,
  type Kptfile,
  mapAt,
  parseYaml,
  textOf,
} from '@veranda/krm';
import { MERGE_RECORD } from '@veranda/store';
import { CONFLICT_GATE } from './conflict-gate';
import { setKptfileEntry } from './kptfile-entries';
import { kptfileOf } from './ownership';
import { withKptfile } from './package-files';

/** On a Kptfile: the gates whose conditions are set on the proposal, separated by commas. */
export const PROPOSAL_GATES = 'veranda.dev/proposal-gates';

const RESET = 'ContentChanged';
const STAMP = /(?:^| )\[content ([0-9a-f]{16})\]$/;

/** Equal for equal content. Gates and conditions are not content, so setting one leaves the others as they are. */
export function contentDigest(files: Files): string {
  const hash = createHash('sha256');
  for (const [path, file] of [...files].sort(([a], [b]) => comparePaths(a, b))) {
    if (path === MERGE_RECORD) continue;
    const content = (path === KPTFILE && kptfileContent(textOf(file) ?? '')) || bytesOf(file);
    hash.update(`${path}\0${file.mode}\0${content.length}\0`).update(content);
  }
  return hash.digest('hex').slice(0, 16);
}

function kptfileContent(text: string): string | undefined {
  const value = parseYaml(text).parts.find(({ document }) => document.root)?.document.value;
  if (!isMap(value)) return undefined;
  const { status: _status, info: _info, metadata: _metadata, ...rest } = value;
  const { readinessGates: _gates, ...info } = mapAt(value, 'info') ?? {};
  const metadata = cloneValue(mapAt(value, 'metadata') ?? {});
  const { [PROPOSAL_GATES]: _names, ...annotations } = mapAt(metadata, 'annotations') ?? {};
  return fingerprint({ ...rest, info, metadata: { ...metadata, annotations } });
}

export function stampOf({ message = '' }: Condition): string | undefined {
  return STAMP.exec(message)?.[1];
}

export function unstamped({ message = '', ...condition }: Condition): Condition {
  const own = message.replace(STAMP, '');
  return own === '' ? condition : { ...condition, message: own };
}

export function stamped(condition: Condition, digest: string): Condition {
  const { message } = unstamped(condition);
  return { ...condition, message: `${message ? `${message} ` : ''}[content ${digest}]` };
}

/** The same for every site, and free of any earlier finding. */
export function voided({ type }: Condition): Condition {
  return { type, status: 'Unknown', reason: RESET, message: 'It was set for other content. Check again.' };
}

/** A reset only explains why a gate is not met. Without one, it would stay in the package for good. */
export function withoutIdleResets(files: Files): Files {
  const { info, status } = kptfileOf(files);
  const isGate = (type: string): boolean => info?.readinessGates?.some((gate) => gate.conditionType === type) ?? false;
  const idle = (status?.conditions ?? []).filter(
    (it) => it.status === 'Unknown' && it.reason === RESET && !isGate(it.type),
  );
  if (idle.length === 0) return files;
  return withKptfile(files, (kptfile) => {
    for (const { type } of idle) setKptfileEntry(kptfile, 'condition', type, undefined);
  });
}

/** Variants, merges and Porch's render keep these up to date themselves. */
export function isManaged(type: string): boolean {
  return type === CONFLICT_GATE || type === 'Rendered' || type.startsWith('config.injection.');
}

/** The conditions that say something about particular content. A False that was written by hand is a default. */
export function claimsIn({ status }: Kptfile): Condition[] {
  return (status?.conditions ?? []).filter(
    (condition) =>
      condition.type && !isManaged(condition.type) && (condition.status === 'True' || stampOf(condition) !== undefined),
  );
}

/** Whether every claim names the content that it lies in. */
export function claimsFit(files: Files): boolean {
  return claimsIn(kptfileOf(files)).every((claim) => stampOf(claim) === contentDigest(files));
}

export function conditionIn({ status }: Kptfile, type: string): Condition | undefined {
  return status?.conditions?.findLast((condition) => condition.type === type);
}

export function withConditions(files: Files, conditions: readonly Condition[]): Files {
  if (conditions.length === 0) return files;
  return withKptfile(files, (kptfile) => {
    for (const { type, ...fields } of conditions) setKptfileEntry(kptfile, 'condition', type, fields);
  });
}
