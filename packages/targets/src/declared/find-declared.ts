import { folderOf, groupBy, identityKey, identityOf, isInside, type ValueMap, VerandaError } from '@veranda/krm';
import { argoApplication } from '../argo/application';
import { argoApplicationSet } from '../argo/application-set';
import { fluxHelmRelease } from '../flux/helm-release';
import { fluxKustomization } from '../flux/kustomization';
import { objectsOf, type TargetOutput } from '../output/output';
import type { Deployment, Target } from '../target';
import type { TargetIndex } from '../target-index';
import { type Declaration, declaredTarget, type Recipe, unbuildable } from './declared-target';
import { type Declarer, type Deployed, Installation } from './installation';

/** What the Flux and Argo CD objects of a repository add to the targets that its folders show. */
export interface Declared {
  readonly targets: readonly Target[];
  /** By the name of the target that each deploys. */
  readonly deployments: ReadonlyMap<string, readonly Deployment[]>;
  /** The objects behind those deployments, by the same names. */
  readonly deployers: ReadonlyMap<string, readonly Deployer[]>;
  /** The folders that only Flux can build, so that they are no targets by themselves. */
  readonly replaced: ReadonlySet<string>;
  /** The targets that did not build, and so may hide objects. */
  readonly unread: ReadonlyMap<string, TargetOutput['status']>;
  /** The targets that untrusted files may not read. What they would declare may be built from any file. */
  readonly withheld: ReadonlySet<string>;
}

/** An object that deploys a target. */
export interface Deployer {
  readonly cluster: string;
  readonly object: ValueMap;
  /** The ApplicationSet that made it. */
  readonly set?: ValueMap | undefined;
}

/** To follow another kind of object, write its module and name it here. The earlier ones may deploy what the later need. */
const DECLARERS: readonly Declarer[] = [fluxKustomization, argoApplication, argoApplicationSet, fluxHelmRelease];

function declarerOf(object: ValueMap): Declarer | undefined {
  const { group, kind } = identityOf(object);
  return DECLARERS.find((it) => it.group === group && it.kind === kind);
}

const MOST_DECLARED = 20_000;

/** How to find less than all. */
export interface Narrowing {
  /** False for a folder whose objects are of no interest. */
  isWanted(root: Target): boolean;
  /** The objects that were taken out of a folder. They are not followed, but still tell what it is. */
  leftOutOf(root: Target): readonly ValueMap[];
}

const ALL: Narrowing = { isWanted: () => true, leftOutOf: () => [] };

export async function findDeclared(index: TargetIndex, { isWanted, leftOutOf } = ALL): Promise<Declared> {
  const declares = ({ inputs }: Target): boolean => inputs.some((path) => index.layout.factsOf(path).declares);
  const roots = index.folders.filter((target) => declares(target) && isWanted(target));
  const outputs = await Promise.all(roots.map((root) => root.build()));
  const everywhere = roots.flatMap((by, at) =>
    [...objectsOf(outputs[at] as TargetOutput), ...leftOutOf(by)].map((object) => ({ object, by })),
  );
  const folders = groupBy(index.folders, ({ path }) => path);
  const walks = await Promise.all(
    roots.map((root) => new Walk(new Installation(index, root, everywhere), folders, isWanted).run()),
  );

  // A folder that another installation deploys is a part of that, and no installation of its own.
  const covers = (a: Walk, b: Walk): boolean => a !== b && a.covered.has(b.installation.root.name);
  const installations = walks.filter(
    (walk, at) => !walks.some((other, by) => covers(other, walk) && (by < at || !covers(walk, other))),
  );
  const found = installations.flatMap((walk) => walk.found);
  const deployments = groupBy(
    new Map(found.map((it) => [JSON.stringify([it.target.name, it.deployment]), it])).values(),
    ({ target }) => target.name,
  );
  return {
    targets: [
      ...new Map(found.filter(({ target }) => target.declaration).map(({ target }) => [target.name, target])).values(),
    ],
    deployments: new Map(
      [...deployments].map(([name, all]) => [name, all.flatMap(({ deployment }) => deployment ?? [])]),
    ),
    deployers: new Map([...deployments].map(([name, all]) => [name, all.flatMap(({ deployer }) => deployer ?? [])])),
    replaced: new Set(installations.flatMap((walk) => walk.replaced)),
    unread: new Map(walks.flatMap((walk) => walk.unread)),
    withheld: new Set(walks.flatMap((walk) => walk.withheld)),
  };
}

/** Follows the objects of one installation, through all that they deploy. */
class Walk {
  readonly found: { target: Target; deployment: Deployment | undefined; deployer: Deployer | undefined }[] = [];
  readonly covered = new Set<string>();
  readonly replaced: string[] = [];
  readonly unread: [string, TargetOutput['status']][] = [];
  readonly withheld: string[] = [];
  readonly #opened = new Set<string>();
  readonly #seen = new Set<string>();
  /** Targets that declare nothing, and may hold the settings that an object names. */
  #withSettings: Target[] = [];
  #waiting: (Declaration & { declarer: Declarer })[] = [];

  constructor(
    readonly installation: Installation,
    private readonly folders: ReadonlyMap<string, readonly Target[]>,
    private readonly isWanted: (folder: Target) => boolean,
  ) {}

  async run(): Promise<this> {
    await this.#open([this.installation.root]);
    while (this.#waiting.length > 0) {
      const ready = this.#waiting.filter(
        ({ object, declarer }) => declarer.isReady?.(object, this.installation) ?? true,
      );
      if (ready.length === 0 && this.#withSettings.length > 0) {
        await this.#open(this.#withSettings.splice(0));
        continue;
      }
      const candidates = ready.length > 0 ? ready : this.#waiting;
      const first = DECLARERS.find((declarer) => candidates.some((it) => it.declarer === declarer));
      const batch = new Set(candidates.filter(({ declarer }) => declarer === first));
      this.#waiting = this.#waiting.filter((it) => !batch.has(it));
      await this.#open(
        (
          await Promise.all([...batch].map(({ declarer, ...declaration }) => this.#follow(declarer, declaration)))
        ).flat(),
      );
    }
    return this;
  }

  async #open(targets: readonly Target[]): Promise<void> {
    const fresh = targets.filter(({ name }) => !this.#opened.has(name) && this.#opened.add(name));
    const outputs = await Promise.all(fresh.map((target) => target.build()));
    for (const [at, by] of fresh.entries()) {
      const output = outputs[at] as TargetOutput;
      if (output.text === undefined) this.unread.push([by.name, output.status]);
      if (output.isWithheld) this.withheld.push(by.name);
      for (const object of objectsOf(output)) {
        this.installation.add({ object, by });
        const declarer = declarerOf(object);
        // An app of apps may deploy itself.
        const key = identityKey(identityOf(object));
        if (declarer && !this.#seen.has(key) && this.#seen.add(key)) this.#waiting.push({ object, by, declarer });
      }
    }
  }

  /** Gives the targets that may hold further objects. */
  async #follow(declarer: Declarer, declaration: Declaration): Promise<Target[]> {
    const { index } = this.installation;
    const next: Target[] = [];
    const deployed = await declarer.read(declaration, this.installation).catch((error: unknown): Deployed[] => {
      if (!(error instanceof VerandaError)) throw error;
      return [
        {
          name: declarer.nameOf(declaration, this.installation),
          recipe: unbuildable(declarer.declares, declaration.object, error),
        },
      ];
    });
    for (const { name, recipe, deployment, object = declaration.object } of deployed) {
      const own = await declaredTarget(index, name, { ...declaration, object }, recipe);
      const target = this.#orFolder({ ...own, redeclared: (other) => this.#redeclare(other, declaration.by) }, recipe);
      const set = object === declaration.object ? undefined : declaration.object;
      const deployer = deployment && { cluster: deployment.cluster, object, set };
      if (this.found.push({ target, deployment, deployer }) > MOST_DECLARED) {
        const message = `${this.installation.name} declares over ${MOST_DECLARED.toLocaleString('en')} targets. Register a folder of the repository.`;
        throw new VerandaError('too-large', 'too-many-targets', message);
      }
      if (recipe.isUnbuildable && (await target.build()).isWithheld) this.withheld.push(target.name);
      const facts = target.inputs.map((path) => index.layout.factsOf(path));
      const isElsewhere = recipe.readings.some(({ place }) => !place.own && place.isFollowed);
      if (isElsewhere || (facts.some((it) => it.declares) && (target.declaration || this.isWanted(target))))
        next.push(target);
      else if (facts.some((it) => it.holdsSecret || it.holdsConfigMap)) this.#withSettings.push(target);
    }
    return next;
  }

  async #redeclare(object: ValueMap, by: Target): Promise<Target | undefined> {
    const [first] = (await declarerOf(object)?.read({ object, by }, this.installation)) ?? [];
    return first && declaredTarget(this.installation.index, first.name, { object, by }, first.recipe);
  }

  /** An object that only points at a folder's target adds none of its own. */
  #orFolder(target: Target, { isPlain, readings }: Recipe): Target {
    if (!readings[0]?.place.own) return target;
    const { layout } = this.installation.index;
    const kpt = isPlain ? this.folders.get(target.path)?.find(({ kind }) => kind === 'kpt') : undefined;
    // A package's own checks say whether a tool would deploy something else.
    if (kpt) return kpt;
    const inputs = new Set(target.inputs);
    const holders = new Set([target.path, ...target.inputs.map(folderOf)]);
    const inner = [...holders]
      .flatMap((path) => this.folders.get(path) ?? [])
      .filter((it) => it.kind !== 'helm' && it.inputs.every((path) => inputs.has(path)));
    for (const { name } of inner) this.covered.add(name);
    const folder = inner.find(({ path }) => path === target.path);
    const readsOutside = layout
      .closureOf(target.path)
      .some((node) => node.files.some((file) => !isInside(file, node.folder)));
    if (folder && readsOutside && target.kind === 'flux-kustomization') this.replaced.push(folder.name);
    return isPlain && !readsOutside && folder?.inputs.length === inputs.size ? folder : target;
  }
}
