import {
  type Files,
  fingerprint,
  formatPath,
  groupBy,
  identityLabel,
  identityOf,
  isInside,
  mapAt,
  type Value,
} from '@veranda/krm';
import { type Finding, type Inspection, isConflict, patchKeyOf, type Scope, waiverNameOf } from '@veranda/kustomize';
import { loadFiles, pathsWithin } from '@veranda/store';
import { leavesOf, reachOf, type Target, type TargetIndex } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import { applyEdits, type Edits } from '../../files/edits';
import { plainFiles } from '../../files/plain-files';
import type { Waiver } from '../../records/waivers';
import { statesOf } from '../../targets/revision-impact';
import { earlierStates } from './earlier-states';
import type { BuildDeps } from './manifests';
import { renderAs } from './rendering';
import { type ValueConflict, valueConflictsOf } from './value-conflicts';

export interface PatchState {
  readonly finding: Finding;
  /** The same conflict in the patches of other overlays. A repair is made to them all. */
  readonly twins: readonly Finding[];
  /** Whether it is a conflict that the revision brings, and that nobody has accepted. */
  readonly isOpen: boolean;
  /** The record that someone chose to keep it as it is. */
  readonly waiver: Waiver | undefined;
}

export interface RevisionInspection extends Omit<Inspection, 'findings'> {
  /** What kustomize was given. */
  readonly files: Files;
  readonly patches: readonly PatchState[];
  readonly values: readonly ValueConflict[];
}

/** Builds every overlay of a revision and judges its patches; with `edits`, as it would be after them. */
export async function inspectRevision(
  deps: BuildDeps,
  revision: Revision,
  scope: Scope,
  edits: Edits = { files: {} },
): Promise<RevisionInspection> {
  if (revision.isPlain) return inspectReached(deps, revision, edits);
  const edited = applyEdits(plainFiles(await revision.files()), edits);
  // Proposing renders a draft. Anything else is published, and deployed, as it is stored.
  const files = revision.stored.lifecycle === 'Draft' ? (await renderAs(deps, revision.id, edited)).files : edited;
  const { builder, fetching } = deps.builders.toolsFor(deps, revision);
  const options = { ...fetching, scope, earlier: () => earlierStates(revision) };
  const { findings, ...inspection } = await builder.kustomize.inspect(files, options);
  return { ...inspection, files, values: [], patches: await statesWithWaivers(deps, revision, findings) };
}

async function statesWithWaivers(
  deps: BuildDeps,
  { id }: Revision,
  findings: readonly Finding[],
): Promise<PatchState[]> {
  const waivers = await deps.waivers.applyingTo(id);
  return findings.map((finding) => {
    const name = waiverNameOf(finding);
    const waiver = waivers.find((one) => one.function === name);
    return { finding, twins: [], waiver, isOpen: isConflict(finding) && !waiver };
  });
}

/** In a plain package: only the overlays that the revision reaches, and only the conflicts that the branch lacks. */
async function inspectReached(deps: BuildDeps, revision: Revision, edits: Edits): Promise<RevisionInspection> {
  const { folder } = revision;
  const { builder, fetching } = deps.builders.toolsFor(deps, revision);
  const states = await statesOf(deps, revision, edits);
  const reach = await reachOf(states.before, states.after);
  const filesOf = ({ layout }: TargetIndex, targets: readonly (Target | undefined)[]): Promise<Files> => {
    const overlays = targets.flatMap((target) =>
      target && target.inputs.length > 0 && layout.kustomizations.has(target.path)
        ? [layout.inputsOf(target.path)]
        : [],
    );
    // Nothing outside the directory can be edited or repaired here.
    const paths = overlays.filter((inputs) => inputs.every((path) => isInside(path, folder))).flat();
    return loadFiles(layout.snapshot, pathsWithin(paths, folder), folder);
  };
  const [before, files] = await Promise.all([
    filesOf(
      states.before,
      reach.map((it) => it.before),
    ),
    filesOf(
      states.after,
      reach.map((it) => it.after),
    ),
  ]);
  const inspect = (subject: Files, ...earlier: Files[]): Promise<Inspection> =>
    builder.kustomize.inspect(subject, { ...fetching, scope: 'conflicts', earlier: async () => earlier });
  const [{ findings, ...inspection }, values] = await Promise.all([
    inspect(files, before),
    valueConflictsOf(deps, revision, states.after, reach),
  ]);

  const keyOf = ({ patch, status }: Finding): string => patchKeyOf(patch) + status;
  const conflicts = findings.filter(isConflict);
  const old = new Set(conflicts.length > 0 ? (await inspect(before)).findings.map(keyOf) : []);
  const all = await statesWithWaivers(
    deps,
    revision,
    conflicts.filter((finding) => !old.has(keyOf(finding))),
  );
  const alike = groupBy(all, ({ finding: { patch, summary }, isOpen }) =>
    fingerprint([isOpen, summary, shapeOf(patch.part.document.value ?? null), patch.target ?? null]),
  );
  const patches = [...alike.values()].flatMap(([first, ...rest]) =>
    first ? { ...first, twins: rest.map(({ finding }) => finding) } : [],
  );
  return { ...inspection, notes: [], files, patches, values };
}

/** What a patch touches. Sites often set the same fields, each to a value of its own. */
function shapeOf(patch: Value): Value {
  if (Array.isArray(patch)) return patch.map((operation) => ({ ...mapAt(operation), value: null }));
  return [identityLabel(identityOf(patch)), ...leavesOf(patch).map(({ path }) => formatPath(path))];
}
