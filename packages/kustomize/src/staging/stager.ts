import {
  baseNameOf,
  cloneValue,
  type FieldPath,
  isInside,
  isKustomizationPath,
  joinPaths,
  listAt,
  loneCarriageReturn,
  NOT_UTF8,
  type PackageFile,
  positionOf,
  stringifyYaml,
  textOf,
  type Value,
  type ValueMap,
  VerandaError,
  valueAt,
} from '@veranda/krm';
import { readKustomization } from '../layout/kustomization';
import {
  CHART_GENERATOR,
  folded,
  foldedField,
  isInline,
  KUSTOMIZATION_FIELDS,
  PLUGIN_FIELDS,
  type Reference,
  referencesIn,
  splitSource,
} from '../layout/references';
import { shownAddress } from '../sources/spelling';
import { type ChartTools, stageChart } from './charts';
import type { Found, Locator } from './locator';
import type { Origin } from './origins';
import { buildConfigs, pluginConfigs } from './plugin-configs';
import { CHART_HOME, type Mount, pathFrom, type Stage, type Unit } from './stage';

const MOST_NESTED = 50;

/** Its message begins with a file and a line. */
class PlacedError extends VerandaError {}

/** Follows a kustomization through all that it names, and rewrites each name to a path in the scratch folder. */
export class Stager {
  /** The folders being staged, outermost first, with their names for a message. */
  readonly #trail = new Map<string, string>();

  constructor(
    private readonly stage: Stage,
    private readonly locator: Locator,
    private readonly tools: ChartTools & { readonly readsAnyFolder: boolean },
  ) {}

  async unit(mount: Mount, path: string): Promise<Unit> {
    const folder = joinPaths(mount.root, path);
    const known = this.stage.units.get(folder);
    if (known) return known;
    this.#enter(folder, mount.label + path || '.');
    this.stage.mounts.set(mount.root, mount);
    const written = await readKustomization(mount.tree, path, mount.label);
    const unit: Unit = { mount, written, folder, value: cloneValue(written.value), bases: [], components: [] };
    const placeOf = (at: Reference['path']): string =>
      `${mount.label}${written.file}:${positionOf(written.part, at).line}`;
    if (listAt(foldedField(unit.value, 'helmChartInflationGenerator')).length > 0) {
      throw refusal(
        'helm-off',
        `${placeOf(['helmChartInflationGenerator'])}: This old field is not run. Use \`helmCharts\`.`,
      );
    }
    for (const reference of referencesIn(unit.value, KUSTOMIZATION_FIELDS)) {
      await this.#rewrite(unit, unit.value, reference, `${placeOf(reference.path)}: `);
    }
    await this.#charts(unit, placeOf);
    this.#trail.delete(folder);
    this.stage.units.set(folder, unit);
    return unit;
  }

  async #charts(unit: Unit, placeOf: (at: FieldPath) => string): Promise<void> {
    const { value } = unit;
    const [entries, globals] = [listAt(foldedField(value, 'helmCharts')), foldedField(value, 'helmGlobals')];
    for (const key of Object.keys(value)) if (folded(key).startsWith('helm')) delete value[key];
    if (entries.length === 0) return;
    const helmCharts: Value[] = [];
    for (const [at, entry] of entries.entries()) {
      helmCharts.push(
        await placing(`${placeOf(['helmCharts', at])}: `, '', stageChart(this.stage, unit, entry, globals, this.tools)),
      );
    }
    Object.assign(value, { helmCharts, helmGlobals: { chartHome: CHART_HOME } });
  }

  #enter(folder: string, name: string): void {
    if (this.#trail.has(folder)) {
      const circle = [...this.#trail.values(), name].slice([...this.#trail.keys()].indexOf(folder));
      throw refusal('base-cycle', `These bases form a cycle: ${circle.join(' → ')}. Remove one of the references.`);
    }
    if (this.#trail.size === MOST_NESTED) throw refusal('bases-too-deep', `Bases nest over ${MOST_NESTED} deep.`);
    this.#trail.set(folder, name);
  }

  async #rewrite(unit: Unit, owner: ValueMap, reference: Reference, place = ''): Promise<void> {
    const { path, text } = reference;
    const parent = valueAt(owner, path.slice(0, -1)) as Record<string | number, unknown>;
    const subject = isInline(reference) ? '' : `${shownAddress(text)}: `;
    parent[path.at(-1) ?? ''] = await placing(place, subject, this.#localise(unit, reference));
  }

  async #localise(unit: Unit, reference: Reference): Promise<string> {
    const { role, text } = reference;
    // Text that kustomize fails to read as inline content it tries as an address, so none stays inline.
    if (isInline(reference)) {
      return role === 'plugin'
        ? this.#plugins(unit, text, joinPaths(unit.mount.root, unit.written.file))
        : this.stage.attach(unit, { content: text });
    }
    const { key, location } = splitSource(reference);
    const found = await this.locator.find(unit, location, role);
    if (found.type === 'folder') return this.#folder(unit, found, role);
    // Kustomize would read the first document of a file in UTF-16 or with CR line ends, and drop the rest without a word.
    if (role !== 'source' || reference.path.at(-2) !== 'files') requireText(found.file);
    const origin = found.path === undefined ? found.origin : joinPaths(unit.mount.root, found.path);
    if (role === 'plugin') return this.#plugins(unit, textOf(found.file) ?? '', origin);
    const staged = this.#file(unit, found.file, found.path, origin);
    return role === 'source' ? `${key ?? baseNameOf(location)}=${staged}` : staged;
  }

  async #folder(unit: Unit, { mount, path }: Found & { type: 'folder' }, role: Reference['role']): Promise<string> {
    const inner = await this.unit(mount, path);
    if (role === 'plugin') return this.#plugins(unit, await buildConfigs(this.stage, inner), inner.folder);
    (role === 'component' ? unit.components : unit.bases).push(inner);
    return pathFrom(unit, inner.folder);
  }

  #file(unit: Unit, file: PackageFile, path: string | undefined, origin: string | Origin | undefined): string {
    // A kustomization that is mere data must not lie where kustomize would obey it.
    if (path === undefined || isKustomizationPath(path)) return this.stage.attach(unit, file, origin);
    const staged = joinPaths(unit.mount.root, path);
    if (isInside(staged, unit.folder)) return this.stage.put(unit, staged, file);
    if (this.tools.readsAnyFolder) return this.stage.attach(unit, file, origin);
    const message = "Kustomize reads files only in or below a kustomization's folder. Move it, or name a folder.";
    throw refusal('outside-kustomization', message);
  }

  async #plugins(unit: Unit, text: string, origin: string | Origin | undefined): Promise<string> {
    const configs = pluginConfigs(text);
    for (const [at, config] of configs.entries()) {
      for (const reference of referencesIn(config, PLUGIN_FIELDS)) await this.#rewrite(unit, config, reference);
      if (config.kind !== CHART_GENERATOR) continue;
      const { apiVersion = null, kind, metadata = null } = config;
      configs[at] = {
        apiVersion,
        kind,
        metadata,
        chartHome: CHART_HOME,
        ...(await stageChart(this.stage, unit, config, config, this.tools)),
      };
    }
    return this.stage.attach(unit, { content: configs.map(stringifyYaml).join('---\n') }, origin);
  }
}

/** Says where a failure lies. The innermost place is the one to fix. */
function placing<T>(place: string, subject: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    if (!(error instanceof VerandaError) || error instanceof PlacedError) throw error;
    throw new (place ? PlacedError : VerandaError)(error.kind, error.code, place + subject + error.message);
  });
}

function requireText(file: PackageFile): void {
  const text = textOf(file);
  if (text === undefined) throw refusal(NOT_UTF8.code, NOT_UTF8.message);
  const fault = loneCarriageReturn(text);
  if (fault) throw refusal('bad-line-ends', `${fault.message}.`);
}

function refusal(code: string, message: string): VerandaError {
  return new VerandaError('invalid', code, message);
}
