import { setImmediate } from 'node:timers/promises';
import { annotationOf, type Files, identityOf, isKptfilePath, readPackage, VerandaError } from '@veranda/krm';
import { type Change, formatSteps } from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import type { Logger } from '../../basics/dependencies';
import { requireUpstream } from '../../catalog/content';
import { fetchLocked } from '../../catalog/lineage';
import type { Revision } from '../../catalog/revision';
import { findContext } from '../../files/package-files';
import { plainFiles } from '../../files/plain-files';
import type { Jobs } from '../../jobs/jobs';
import { asClones } from '../../merging/upgrade-sources';
import { handEditsOf } from '../../revisions/compare/pipeline-effects';
import type { SaveDeps } from '../../revisions/saving/save-content';

/** How a package differs from what its own pipeline makes of the blueprint. */
export interface Drift {
  readonly count: number;
  readonly examples: string[];
  /** False if a function did not run here. Its work, done elsewhere, cannot then be told from edits. */
  readonly isExact: boolean;
}

const EXAMPLES = 8;
const NEWS_EVERY_MS = 1000;

/** Measures drift in the background, one package at a time, since each takes a render and a list must not wait. */
export class DriftSurvey {
  private readonly known = new WeakMap<Revision, Drift>();
  private readonly waiting = new Set<Revision>();

  constructor(
    private readonly deps: SaveDeps & { readonly log: Logger },
    private readonly jobs: Pick<Jobs<never>, 'idle' | 'announce'>,
  ) {}

  /** Undefined until it has been measured. A measurement that failed is made again when it is next asked for. */
  of(revision: Revision): Drift | undefined {
    const drift = this.known.get(revision);
    if (!drift && !this.waiting.has(revision) && this.waiting.add(revision).size === 1) void this.work();
    return drift;
  }

  private async work(): Promise<void> {
    let [toldAt, hasNews] = [Date.now(), false];
    for (const revision of this.waiting) {
      await setImmediate();
      await this.jobs.idle();
      const drift = await measureDrift(this.deps, revision).catch((err: unknown) => {
        // What is wrong with a package or its upstream shows on its site.
        if (!(err instanceof VerandaError))
          this.deps.log.error({ err }, `The drift of ${revision.id} was not measured`);
      });
      if (drift) this.known.set(revision, drift);
      hasNews ||= drift !== undefined;
      this.waiting.delete(revision);
      if (hasNews && (this.waiting.size === 0 || Date.now() - toldAt > NEWS_EVERY_MS)) {
        [toldAt, hasNews] = [Date.now(), false];
        this.jobs.announce();
      }
    }
  }
}

export async function measureDrift(deps: SaveDeps, revision: Revision): Promise<Drift> {
  const blueprint = plainFiles((await fetchLocked(deps, requireUpstream(deps, revision))).files);
  const local = plainFiles(await revision.files());
  return deps.compute(driftFrom, deps.render, blueprint, local, revision.repository.settings.deployment);
}

export async function driftFrom(render: Renderer, blueprint: Files, local: Files, deployment: boolean): Promise<Drift> {
  const { base } = asClones({ base: blueprint, upstream: new Map(), local }, deployment);
  const isVariants = variantsOwn(local);
  const counts = ({ file, resource }: Change): boolean => !isVariants(file, resource);
  const { edits, status } = await handEditsOf(render, base, local, counts);
  return {
    count: edits.length,
    isExact: status === 'clean',
    examples: edits
      .slice(0, EXAMPLES)
      .map(({ file, resource, path }) => `${resource ?? file} ${formatSteps(path)}`.trim()),
  };
}

/** What a variant itself sets: the Kptfile, the package context and injected values. */
function variantsOwn(files: Files): (file: string, resource: string | null) => boolean {
  const injected = readPackage(files).resources.filter(({ value }) => annotationOf(value, 'kpt.dev/config-injection'));
  const names = [findContext(files) ?? [], injected].flat().map(({ file, value }) => {
    const { kind, name } = identityOf(value);
    return `${file} ${kind}/${name}`;
  });
  return (file, resource) => isKptfilePath(file) || names.includes(`${file} ${resource}`);
}
