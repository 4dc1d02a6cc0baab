import { comparePaths, type Files, groupBy, unlessTooLarge } from '@veranda/krm';
import type { ComputeDeps } from '../../basics/dependencies';
import { countOf } from '../../basics/words';
import type { Revision } from '../../catalog/revision';
import { layoutOf } from '../../files/marks/layout';
import { withMarks } from '../../files/marks/with-marks';
import { withoutMarks } from '../../files/marks/without-marks';
import { plainFiles } from '../../files/plain-files';
import type { Waiver } from '../../records/waivers';
import type { RenderDeps } from '../output/rendering';
import { argoCd } from './tools/argo-cd';
import { configSync } from './tools/config-sync';
import { flux } from './tools/flux';
import { ignoredAbove, ignoreFilesAbove } from './tools/ignored-above';
import type { Fault, Tool } from './tools/tool';

export const TOOLS: readonly Tool[] = [argoCd, flux, configSync];

const MOST_ALIKE = 200;

export interface ToolFault extends Fault {
  readonly tool: Tool;
}

export interface GitOpsFinding extends ToolFault {
  /** Whether the draft introduces it. Only that blocks, and only while its tool is not waived. */
  readonly isNew: boolean;
  readonly waiver: Waiver | undefined;
}

export interface GitOpsReport {
  readonly findings: readonly GitOpsFinding[];
  /** What the branch deploys wrongly for want of marks, which publishing the draft will add. */
  readonly fixed: readonly ToolFault[];
  /** The folders to point a tool at, if that is not the package's root. */
  readonly overlays: readonly string[];
}

/** How each tool departs from Manifests, for files as git holds them. */
export async function faultsIn({ compute }: ComputeDeps, stored: Files): Promise<ToolFault[]> {
  const byTool = await compute(faultsByTool, stored);
  const faults = TOOLS.flatMap((tool, index) => (byTool[index] ?? []).map((fault) => ({ ...fault, tool })));
  return [...groupBy(faults, (fault) => `${keyOf(fault)} ${fault.file}:${fault.line}`).values()]
    .flatMap((same) => same.slice(0, 1))
    .sort((a, b) => comparePaths(a.file, b.file) || a.line - b.line);
}

/** In the order of `TOOLS`. */
export async function faultsByTool(stored: Files): Promise<Fault[][]> {
  const layout = await layoutOf(withoutMarks(stored));
  return TOOLS.map((tool) => withoutCrowds(tool.faultsIn(layout, stored)));
}

/** A List may hold tens of thousands of items with one fault. That is then a fault of its file. */
function withoutCrowds(faults: readonly Fault[]): Fault[] {
  return [...groupBy(faults, ({ code, file }) => `${code} ${file}`).values()].flatMap((crowd) => {
    const [first] = crowd;
    if (!first || crowd.length <= MOST_ALIKE) return crowd;
    const remedy = `${first.remedy} The same goes for ${countOf(crowd.length - 1, 'other resource')} in this file.`;
    return { ...first, subject: first.file, remedy };
  });
}

/** The folders to point a tool at, if that is not the package's root. */
export async function foldersToDeploy(stored: Files): Promise<readonly string[]> {
  const { isPlain, overlays } = await layoutOf(withoutMarks(stored));
  return isPlain || overlays.includes('') ? [] : overlays;
}

/** Undefined outside a deployment repository. */
export async function gitOpsReport(deps: RenderDeps, revision: Revision): Promise<GitOpsReport | undefined> {
  const { repository, stored, isPublished } = revision;
  if (revision.isPlain || !repository.settings.deployment) return undefined;
  const [held, waivers, baseline] = await Promise.all([
    revision.storedFiles(),
    deps.waivers.applyingTo(revision.id),
    isPublished ? undefined : revision.baseline(),
  ]);
  // Proposing and approving renew the marks, except on a proposal that cannot be changed.
  const isFinal = isPublished || (stored.lifecycle === 'Proposed' && !repository.traits.amendsProposals);
  const { restatesFluxDefaults } = repository.traits;
  const marked = await deps.compute(withMarks, plainFiles(held), restatesFluxDefaults);
  const above = await ignoreFilesAbove(revision);
  const faultsOf = async (files: Files): Promise<ToolFault[]> => {
    const hidden = above.size > 0 ? await deps.compute(ignoredAbove, files, revision.folder, above) : [];
    return [...(await faultsIn(deps, files)), ...hidden.map((fault) => ({ ...fault, tool: flux }))];
  };
  const [own, now] = await Promise.all([faultsOf(marked), isFinal ? faultsOf(held) : undefined]);
  const unmarked = now ? without(now, own) : [];
  const renew = isPublished ? 'The next revision fixes this.' : 'Reject this, and propose it again in Veranda.';

  const began = baseline?.began;
  // What is published may be past a limit, which must not keep a draft from fixing it.
  const before = began && (await unlessTooLarge(faultsOf(began)));
  const inherited =
    began && before && (own.length > 0 || before.length > 0)
      ? await faultsOf(await deps.compute(withMarks, began, restatesFluxDefaults))
      : [];
  const stale = unmarked.map((fault) => ({ ...fault, remedy: renew }));
  // Without its mark, every package has this fault, and only a path that spans several meets it.
  const isAvoidable = ({ tool, code }: ToolFault): boolean =>
    restatesFluxDefaults || tool !== flux || code !== 'local-config';
  const introduced = new Set(
    isPublished ? [] : [...without(own, inherited), ...without(stale, before ?? [])].filter(isAvoidable),
  );
  return {
    findings: [...(now ? without(own, without(own, now)) : own), ...stale].map((fault) => ({
      ...fault,
      isNew: introduced.has(fault),
      waiver: waivers.find((waiver) => waiver.function === fault.tool.id),
    })),
    fixed: isFinal ? [] : without(before ?? [], inherited),
    overlays: await deps.compute(foldersToDeploy, held),
  };
}

export function blocks({ isNew, waiver }: GitOpsFinding): boolean {
  return isNew && !waiver;
}

/** Each of `others` cancels one fault, so that a second of the same kind counts as new. */
function without<Found extends ToolFault>(faults: readonly Found[], others: readonly ToolFault[]): Found[] {
  const left = groupBy(others, keyOf);
  return faults.filter((fault) => !left.get(keyOf(fault))?.pop());
}

function keyOf({ tool, code, subject }: ToolFault): string {
  return `${tool.id} ${code} ${subject}`;
}
