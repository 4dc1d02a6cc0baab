import { type Files, identityOf, sameValue, type ValueMap } from '@veranda/krm';
import { type Application, type Drift, driftsBetween } from './drift';
import { entryOf, type Patch } from './patch';
import { type Layer, type Scene, sceneOf } from './probe';
import { type StageFolder, type Survey, subjectOf, survey } from './survey';

/** A patch in an earlier state of the package, and what it met there. */
export interface Memory {
  readonly patch: Patch;
  readonly scene: Scene;
}

/** The earlier states of a package. None is read or built until a patch needs it. */
export class Past {
  /** Why an earlier state could not be compared. */
  readonly notes = new Set<string>();
  #surveys: Promise<Survey[]> | undefined;

  constructor(
    private readonly stageFolder: StageFolder,
    private readonly states: () => Promise<Files[]>,
  ) {}

  async exists(): Promise<boolean> {
    return (await this.#read()).length > 0;
  }

  /** Oldest first, up to the state in which the patch first read as it does now: what it hit later was no one's choice. */
  async recall(layer: Layer, patch: Patch): Promise<Memory[]> {
    const memories: Memory[] = [];
    for (const { sites, failures } of await this.#read()) {
      const then = sites.find(({ chain }) => sameValue(foldersOf(chain), foldersOf(layer.chain)));
      for (const { message } of then ? [] : failures) {
        this.notes.add(`Patches were not compared with an earlier version, which does not build: ${message}`);
      }
      const earlier = then && counterpart(then.patches, patch);
      const scene = earlier && (await sceneOf(then, then.patches.slice(0, then.patches.indexOf(earlier)), earlier));
      if (!scene || scene.targets.length === 0) continue;
      memories.push({ patch: earlier, scene });
      if (sameValue(entryOf(earlier), entryOf(patch))) break;
    }
    return memories;
  }

  #read(): Promise<Survey[]> {
    const surveyOf = async (files: Files): Promise<Survey> => survey(this.stageFolder, await subjectOf(files));
    this.#surveys ??= this.states().then((all) => Promise.all(all.map(surveyOf)));
    return this.#surveys;
  }
}

function foldersOf(chain: Layer['chain']): string[] {
  return chain.map(({ folder }) => folder);
}

function counterpart(patches: readonly Patch[], patch: Patch): Patch | undefined {
  const sameText = ({ part }: Patch): boolean => sameValue(part.document.value, patch.part.document.value);
  const sameHome = ({ home, position }: Patch): boolean =>
    sameValue(home as ValueMap, patch.home as ValueMap) && position === patch.position;
  const sameTarget = ({ target }: Patch): boolean => sameValue(target, patch.target);
  const alike = [...patches.filter(sameText), ...patches.filter(sameHome)];
  return alike.find(sameTarget) ?? alike[0];
}

/** The drifts in the first target that has any, against the oldest memory that shows them. */
export function driftsOf(patch: Patch, { targets }: Scene, memories: readonly Memory[]): Drift[] {
  const drifts = memories.flatMap((memory) =>
    targets.map((target) => {
      const was = formerSelf(memory, target, targets);
      return was ? driftsBetween(was, { patch, target }) : [];
    }),
  );
  return drifts.find((found) => found.length > 0) ?? [];
}

export function formerSelf(
  { patch, scene }: Memory,
  target: ValueMap,
  all: readonly ValueMap[],
): Application | undefined {
  const isSame = (other: ValueMap): boolean => sameValue({ ...identityOf(other) }, { ...identityOf(target) });
  const renamed = all.length === 1 && scene.targets.length === 1 ? scene.targets[0] : undefined;
  const was = scene.targets.find(isSame) ?? renamed;
  return was && { patch, target: was };
}
