import type { Rendered } from '@veranda/helm';
import { remembered, type ValueMap, VerandaError } from '@veranda/krm';
import type { Build } from '@veranda/kustomize';
import { builtResources } from '@veranda/render';

/** What a build made, before it is judged. */
export interface Made extends Rendered, Partial<Pick<Build, 'remotes' | 'releases'>> {
  /** What it lacks, each as a sentence. */
  readonly gaps?: readonly string[];
  /** Whether it read another repository. */
  readonly isRemote?: boolean;
}

/** What a target deploys, as far as that is known. */
export interface TargetOutput extends Pick<Build, 'remotes' | 'releases'> {
  /** It has `failed` by a fault of its files, and is `incomplete` if it may well build where it is deployed. */
  readonly status: 'built' | 'incomplete' | 'failed';
  /** Why it is not built. */
  readonly reason: string | undefined;
  /** With a mark in each field that differs between two renders. An incomplete target may have some of it. */
  readonly text: string | undefined;
  /** The same as it was built, to be applied. */
  readonly manifests: string | undefined;
  readonly isRemote: boolean;
  /** Whether it is incomplete for want of something that untrusted files are not given. */
  readonly isWithheld?: boolean;
}

export const INCOMPLETE = 'incomplete';
const CANNOT_RUN_HERE = [INCOMPLETE, 'helm-off', 'plugins-off', 'submodule', 'worker-limit'];

export function incomplete(reason: string): VerandaError {
  return new VerandaError('invalid', INCOMPLETE, reason);
}

/** Whether a failure is no fault of the files. */
export function isIncomplete({ kind, code }: Pick<VerandaError, 'kind' | 'code'>): boolean {
  return CANNOT_RUN_HERE.includes(code) || ['unreachable', 'forbidden', 'unauthenticated', 'busy'].includes(kind);
}

/** A build that fails for want of something that is not known has not failed. */
export async function despite(gaps: readonly string[], making: Promise<Made>): Promise<Made> {
  try {
    const made = await making;
    return { ...made, gaps: [...gaps, ...(made.gaps ?? [])] };
  } catch (error) {
    if (gaps.length === 0 || !(error instanceof VerandaError) || isIncomplete(error)) throw error;
    throw incomplete(`${gaps.join(' ')} Without that, it does not build: ${error.message}`);
  }
}

export function joined(parts: readonly Made[]): Made {
  const join = (texts: readonly string[]): string =>
    texts
      .filter((text) => text.trim() !== '')
      .map((text) => `${text.trimEnd()}\n`)
      .join('---\n');
  return {
    text: join(parts.map(({ text }) => text)),
    again: parts.some(({ again }) => again !== undefined)
      ? join(parts.map(({ text, again = text }) => again))
      : undefined,
    remotes: parts.flatMap(({ remotes = [] }) => remotes),
    releases: parts.flatMap(({ releases = [] }) => releases),
    gaps: parts.flatMap(({ gaps = [] }) => gaps),
  };
}

export const objectsOf = remembered(({ text = '' }: TargetOutput): ValueMap[] => builtResources(text));
