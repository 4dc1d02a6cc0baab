import {
  baseNameOf,
  type Files,
  foldersAbove,
  groupBy,
  isError,
  isInside,
  joinPaths,
  KPTFILE,
  sameFiles,
} from '@veranda/krm';
import { differingPaths, loadFiles, pathsWithin, type Snapshot } from '@veranda/store';
import { countOf } from '../../basics/words';
import { withoutMarks } from '../../files/marks/without-marks';
import { kptfileOf } from '../../files/ownership';
import { claimsIn, conditionIn, contentDigest, stampOf, voided, withConditions } from '../../files/stamps';
import { renderAs, type WaivedRender } from '../output/rendering';
import { readinessIn } from '../readiness/readiness';
import { toldOnce } from '../validation/target-findings';
import { type Finding, findingWaiverName } from '../validation/validation';
import type { Check, CheckOutcome, CheckSubject } from './check';
import { judgeGates } from './gates';

/** Someone else's pull request is no revision of the kpt packages that it changes, so their own checks do not see it. */
export const packagesCheck: Check = {
  name: 'packages',
  holdsBack: 'proposing',
  async run(subject): Promise<CheckOutcome | undefined> {
    const { deps, revision } = subject;
    if (!revision.stored.foreign) return undefined;
    const { own, before } = await revision.surroundings();
    const outermostAround = (path: string): string | undefined =>
      [...foldersAbove(path).filter((it) => isInside(it, revision.folder)), revision.folder].findLast((folder) =>
        own.has(joinPaths(folder, KPTFILE)),
      );
    const changed = differingPaths(before, own).filter((path) => isInside(path, revision.folder));
    const folders = [...new Set(changed.flatMap((path) => outermostAround(path) ?? []))];
    if (folders.length === 0) return undefined;

    const paths = groupBy(new Set([...before.keys(), ...own.keys()]), outermostAround);
    const found: Finding[] = [];
    for (const folder of folders) {
      const filesIn = async (state: Snapshot): Promise<Files> =>
        withoutMarks(await loadFiles(state, pathsWithin(paths.get(folder) ?? [], folder), folder));
      found.push(...(await judgePackage(subject, folder, await filesIn(before), await filesIn(own))));
    }
    const findings = toldOnce(found, await deps.waivers.applyingTo(revision.id), revision.folder);
    const verdict = findings.some(isError)
      ? 'fails a pipeline or a readiness gate'
      : 'passes the pipelines and readiness gates';
    return { summary: `It changes ${countOf(folders.length, 'kpt package')}, and ${verdict}`, findings };
  },
};

/** Paths count from the git root. */
async function judgePackage(
  { deps, revision }: CheckSubject,
  folder: string,
  before: Files,
  after: Files,
): Promise<Finding[]> {
  const render = (files: Files): Promise<WaivedRender> => renderAs(deps, revision.id, files);
  const digest = contentDigest(after);
  const outdated = claimsIn(kptfileOf(after)).filter((claim) =>
    stampOf(claim) ? stampOf(claim) !== digest : conditionIn(kptfileOf(before), claim.type)?.status === claim.status,
  );
  const input = withConditions(after, digest === contentDigest(before) ? [] : outdated.map(voided));
  const rendered = await render(input);
  const earlier = async (): Promise<WaivedRender | undefined> => (before.has(KPTFILE) ? render(before) : undefined);
  // Nobody here can set a condition on it or supply a function, so a waiver stands in, for this content alone.
  const waivable = <T extends { message: string }>(finding: T): T => ({
    ...finding,
    waiverName: findingWaiverName({ resource: `${folder} ${digest}`, signature: finding.message }),
  });

  const findings: Finding[] = [];
  const errors = rendered.problems.filter(isError);
  if (rendered.status === 'incomplete') findings.push(...(hasPipeline(after) ? errors.map(waivable) : []));
  else if (rendered.status === 'failed') {
    // A failure that the branch has too may hide a new one, so it does not pass by itself.
    const known = new Set((await earlier())?.problems.map(({ message }) => message));
    findings.push(...errors.map((it) => (known.has(it.message) ? waivable(it) : it)));
  } else if (contentDigest(rendered.files) !== digest && sameFiles((await earlier())?.files ?? before, before)) {
    const message = 'Its pipeline would change these files, and the host merges them as they are.';
    findings.push({ code: 'unrendered', severity: 'warning', message, file: KPTFILE, line: 1 });
  }
  const gates = judgeGates(after, readinessIn(kptfileOf(rendered.status === 'clean' ? rendered.files : input)), false);
  findings.push(...gates.findings.flatMap((it) => (it.file === undefined ? [] : waivable(it))));
  return findings.map((it) => ({ ...it, file: joinPaths(folder, it.file), overlay: revision.folder }));
}

/** A fork's render is incomplete even where there is nothing to run. */
function hasPipeline(files: Files): boolean {
  return [...files].some(
    ([path, file]) => baseNameOf(path) === KPTFILE && kptfileOf(new Map([[KPTFILE, file]])).pipeline !== undefined,
  );
}
