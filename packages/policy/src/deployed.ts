import { type Files, identityOf, isInside, joinPaths, mapAt, relativeTo, stringifyYaml, textOf } from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import {
  type Deployer,
  isValuesFileOfChart,
  lineOf,
  type Placement,
  placementOf,
  siteWordsOf,
  type Target,
  type TargetChange,
  type TargetIndex,
  type TargetOutput,
} from '@veranda/targets';
import { type Named, targetsNaming } from './neighbours';
import { type DeployedTarget, redirectionsIn, renamedApplicationsIn, type States } from './redirections';
import { deletesWhatItDeployed } from './risks/effects';

/** What a target deploys in one state. */
export interface DeployedSide extends Partial<Pick<TargetOutput, 'remotes'>> {
  /** Empty if the target does not exist there, and undefined if it cannot be built. */
  readonly text: string | undefined;
  /** Whether the text may lack something, or hold variables that are not filled in. */
  readonly isPartial: boolean;
  /** The files that it is built from, by paths from the git root, the outermost first. */
  inputs(): Promise<Files>;
  /** The Flux and Argo CD objects that deploy it. Finding them may take many builds. */
  deployers?(): Promise<readonly Deployer[]>;
}

/** What policies and risks judge: one target, before and after a change. */
export interface Deployed {
  readonly name: string;
  readonly path: string;
  /** Whether a Flux or Argo CD object declares it. */
  readonly isDeclared?: boolean;
  readonly placement?: Placement;
  /** The words by which its names may differ from those of other sites. */
  readonly siteWords?: readonly string[];
  readonly before: DeployedSide;
  readonly after: DeployedSide;
  /** The targets of its repository that may refer to one of some resources. It is one function for a whole change. */
  readonly neighbours?: (wanted: readonly Named[]) => Promise<Neighbour[]>;
}

/** A target that is built only when it is opened. */
export interface Neighbour extends Omit<Deployed, 'before' | 'after'>, Pick<DeployedSide, 'deployers'> {
  open(): Promise<DeployedSide>;
}

export async function neighboursIn(index: TargetIndex, wanted: readonly Named[]): Promise<Neighbour[]> {
  return (await targetsNaming(index, wanted)).map((target) => ({
    ...namesOf(target),
    deployers: async () => (await index.declared()).deployers.get(target.name) ?? [],
    open: () => sideOf(index, target),
  }));
}

export const NOT_DEPLOYED: DeployedSide = { text: '', isPartial: false, inputs: async () => new Map() };

export async function sideOf(index: TargetIndex, target: Target | undefined): Promise<DeployedSide> {
  if (!target) return NOT_DEPLOYED;
  const { text, status, remotes } = await target.build();
  return {
    text,
    remotes,
    isPartial: status !== 'built',
    inputs: () => loadFiles(index.layout.snapshot, lineOf(target).flatMap(sourcesOf)),
    deployers: async () => (await index.declared()).deployers.get(target.name) ?? [],
  };
}

/** A chart's inputs include the values files of its other targets, which set nothing in this one. */
function sourcesOf({ kind, path, valuesFile, inputs }: Target): readonly string[] {
  if (kind !== 'helm') return inputs;
  const values = [valuesFile, 'values.yaml'].flatMap((name) =>
    inputs.filter((it) => name && it === joinPaths(path, name)),
  );
  return [...values, ...inputs.filter((it) => !isInside(it, path) || !isValuesFileOfChart(relativeTo(it, path)))];
}

/** The targets that a change reaches, and what takes a target's place where an object is pointed at another. */
export async function deployedBy(states: States, changes: readonly TargetChange[]): Promise<Deployed[]> {
  const redirections = await redirectionsIn(states, changes);
  const redirected = new Set(redirections.flatMap(({ from, to }) => [from?.target.name, to?.target.name]));
  // A target that only comes or goes is better compared with the one in whose place it is deployed.
  const own = changes.filter(({ target, before, after }) => (before && after) || !redirected.has(target.name));
  const sideFor = async (index: TargetIndex, it: DeployedTarget | undefined): Promise<DeployedSide> =>
    it ? { ...(await sideOf(index, it.target)), deployers: async () => [it.deployer] } : NOT_DEPLOYED;
  const neighbours: Deployed['neighbours'] = (wanted) => neighboursIn(states.after, wanted);
  return Promise.all([
    ...own.map(async ({ target, before, after }) => ({
      ...namesOf(target),
      neighbours,
      before: await sideOf(states.before, before),
      after: await sideOf(states.after, after),
    })),
    ...redirections.map(async ({ from, to, stays }) => ({
      ...namesOf(((to ?? from) as DeployedTarget).target),
      neighbours,
      before: await sideFor(states.before, from),
      after: stays ? { ...NOT_DEPLOYED, deployers: async () => [stays] } : await sideFor(states.after, to),
    })),
    ...(await renamedApplicationsIn(states, changes)).map((it) => deletionOf(states.before, it)),
  ]);
}

/** No output holds an Application that a set makes, so here it stands as one. */
function deletionOf({ layout }: TargetIndex, { target, deployer }: DeployedTarget): Deployed {
  const { cluster, object, set = {} } = deployer;
  // The set's controller adds it.
  const finalizers = deletesWhatItDeployed(set) ? ['resources-finalizer.argocd.argoproj.io'] : [];
  const text = stringifyYaml({ ...object, metadata: { ...mapAt(object, 'metadata'), finalizers } });
  const declaring = layout.below('').filter((path) => layout.factsOf(path).declares);
  const inputs = async (): Promise<Files> =>
    new Map(
      [...(await loadFiles(layout.snapshot, declaring))].filter(([, file]) =>
        ['ApplicationSet', identityOf(set).name].every((word) => textOf(file)?.includes(word)),
      ),
    );
  return {
    ...namesOf(target),
    before: { text, isPartial: false, inputs },
    after: { ...NOT_DEPLOYED, deployers: async () => [{ cluster, object: set }] },
  };
}

function namesOf(target: Target): Omit<Deployed, 'before' | 'after'> {
  const { name, path, declaration } = target;
  return {
    name,
    path,
    isDeclared: declaration !== undefined,
    placement: placementOf(target),
    siteWords: siteWordsOf(target),
  };
}
