import {
  annotationOf,
  cloneValue,
  ensureMap,
  entryAt,
  type Files,
  identityLabel,
  identityOf,
  isEncrypted,
  listAt,
  mapAt,
  positionOf,
  type Resource,
  readPackage,
  replaceResources,
  splitApiVersion,
  stringAt,
  upstreamIdentityOf,
  type Value,
  type ValueMap,
  VerandaError,
  type YamlDocument,
} from '@veranda/krm';
import { editUnencrypted } from '../../files/edit-unencrypted';
import { INJECTED } from '../../files/ownership';
import type { Variant } from '../desired/desired-state';

const POINT = 'kpt.dev/config-injection';
export const INJECTION_CONDITION = 'config.injection.';

export interface InjectionPoint extends Resource {
  /** The type of its condition, by the name that it was cloned with, which no function can change. */
  readonly type: string;
  readonly need: string;
  readonly field: 'data' | 'spec';
}

export function injectionPoints(files: Files): InjectionPoint[] {
  return readPackage(files).resources.flatMap((resource) => {
    const need = annotationOf(resource.value, POINT);
    if (need === undefined) return [];
    const { group, kind, name } = upstreamIdentityOf(resource.document);
    const field = group === '' && kind === 'ConfigMap' ? 'data' : 'spec';
    return [{ ...resource, need, field, type: `${INJECTION_CONDITION}${kind}.${name}` }];
  });
}

/** Why a package's injection points cannot be filled, if they cannot. */
export function injectionFault(files: Files): string | undefined {
  const seen = new Map<string, InjectionPoint>();
  for (const point of injectionPoints(files)) {
    const place = `${point.file}:${positionOf(point, ['metadata', 'annotations', POINT]).line}`;
    if (point.need !== 'required' && point.need !== 'optional')
      return `${place}: \`${POINT}\` must be \`required\` or \`optional\`, not \`${point.need}\`.`;
    const twin = seen.get(point.type);
    if (twin) return `${place}: An injection point in ${twin.file} has the same kind and name. Rename one.`;
    seen.set(point.type, point);
  }
  return undefined;
}

/** Fills each point from its source. One that has lost its source goes back to what the upstream has. */
export function withInjections(files: Files, variant: Variant, upstream: Files): Files {
  const filled = (point: InjectionPoint): YamlDocument => {
    const source = sourceFor(point, variant);
    if (isEncrypted(source)) {
      const message = `${identityLabel(identityOf(source))} is encrypted with SOPS, so what is injected from it could not be decrypted. Put it in the package instead.`;
      throw new VerandaError('invalid', 'encrypted', message);
    }
    if (source) return fill(point, source[point.field], identityOf(source).name);
    const injected = annotationOf(point.value, INJECTED);
    const original =
      injected === undefined ? undefined : injectionPoints(upstream).find(({ type }) => type === point.type);
    const inherited = annotationOf(original?.value, INJECTED);
    if (injected === inherited) return point.document;
    return fill(point, (original ?? point).value[point.field], inherited, original);
  };
  const changes = injectionPoints(files).map((point) => [point, filled(point)] as const);
  return replaceResources(
    files,
    changes.filter(([point, document]) => document !== point.document),
  );
}

/** Gives each point its condition and each required one its gate, and takes away those of points that are gone. */
export function recordInjections(kptfile: ValueMap, points: readonly InjectionPoint[], variant: Variant): void {
  const sorted = points.toSorted((a, b) => (a.type < b.type ? -1 : 1));
  const conditions = sorted.map((point) => {
    const source = sourceFor(point, variant);
    return source
      ? {
          type: point.type,
          status: 'True',
          reason: 'ConfigInjected',
          message: `Injected from ${source.kind} ${identityOf(source).name}.`,
        }
      : {
          type: point.type,
          status: 'False',
          reason: 'NoResourceSelected',
          message: `No injector of the variant names an existing ${point.value.kind}.`,
        };
  });
  const gates = sorted.filter(({ need }) => need === 'required').map(({ type }) => ({ conditionType: type }));
  setEntries(kptfile, 'info', 'readinessGates', 'conditionType', gates);
  setEntries(kptfile, 'status', 'conditions', 'type', conditions);
}

function sourceFor({ value }: InjectionPoint, { spec, sources }: Variant): ValueMap | undefined {
  const { group, version } = splitApiVersion(stringAt(value, 'apiVersion') ?? '');
  const candidates = sources
    .map((source) => source.value)
    .filter((source) => source.apiVersion === value.apiVersion && source.kind === value.kind);
  return (spec.injectors ?? [])
    .filter(
      (injector) =>
        (injector.group ?? group) === group &&
        (injector.version ?? version) === version &&
        (injector.kind ?? value.kind) === value.kind,
    )
    .map(({ name }) => candidates.find((source) => identityOf(source).name === name))
    .find(Boolean);
}

function fill(
  point: InjectionPoint,
  content: Value | undefined,
  from: string | undefined,
  like?: Resource,
): YamlDocument {
  const value = cloneValue(point.value);
  if (content === undefined) delete value[point.field];
  else value[point.field] = content;
  const annotations = ensureMap(value, 'metadata', 'annotations');
  if (from === undefined) delete annotations[INJECTED];
  else annotations[INJECTED] = from;
  const template = like && entryAt(like.document, [point.field]);
  return editUnencrypted(point, value, 'an injection', template ? [{ path: [point.field], template }] : []);
}

/** Entries that are there keep their places, so that another's entry after them is no change. */
function setEntries(kptfile: ValueMap, section: string, list: string, key: string, own: readonly ValueMap[]): void {
  const present = listAt(kptfile, section, list);
  const pending = new Map(own.map((entry) => [entry[key], entry]));
  const kept = present.flatMap((entry) => {
    const type = stringAt(entry, key);
    if (!type?.startsWith(INJECTION_CONDITION)) return [entry];
    const wanted = pending.get(type);
    pending.delete(type);
    return wanted ? [wanted] : [];
  });
  replaceList(kptfile, section, list, [...kept, ...pending.values()]);
}

/** A list that becomes empty goes, and so does a section that held nothing else. */
export function replaceList(kptfile: ValueMap, section: string, list: string, entries: Value[]): void {
  if (entries.length > 0) ensureMap(kptfile, section)[list] = entries;
  else if (listAt(kptfile, section, list).length > 0) {
    delete ensureMap(kptfile, section)[list];
    if (Object.keys(mapAt(kptfile, section) ?? {}).length === 0) delete kptfile[section];
  }
}
