import { groupBy } from '@veranda/krm';
import type { OutputFinding } from '@veranda/render';

/** Resources that are deployed together, and what is wrong with them. */
export interface Output {
  /** The folder that kustomize builds. Null for the resources that are deployed as they are written. */
  readonly overlay: string | null;
  readonly findings: readonly OutputFinding[];
  /** Each as `Kind/name`. */
  resources(): Promise<readonly string[]>;
}

/**
 * The findings that the output did not have before. Each old one excuses one: in the same resource, or in another if
 * its own is gone, as after a rename.
 */
export async function introducedIn(output: Output, before: readonly OutputFinding[]): Promise<Set<OutputFinding>> {
  const [added, unused] = [new Set(output.findings), new Set(before)];
  const excuse = (keyOf: (finding: OutputFinding) => string, candidates: Iterable<OutputFinding>): void => {
    const waiting = groupBy(candidates, keyOf);
    for (const finding of added) {
      const old = waiting.get(keyOf(finding))?.pop();
      if (old && added.delete(finding)) unused.delete(old);
    }
  };
  excuse(({ resource, signature }) => `${resource} ${signature}`, unused);
  if (added.size === 0 || unused.size === 0) return added;
  excuse(({ signature }) => signature, await goneFrom(output, [...unused]));
  return added;
}

/** Those of the findings whose resource the output does not have. */
export async function goneFrom(output: Output, findings: readonly OutputFinding[]): Promise<OutputFinding[]> {
  const present = new Set(await output.resources());
  return findings.filter(({ resource }) => !present.has(resource));
}
