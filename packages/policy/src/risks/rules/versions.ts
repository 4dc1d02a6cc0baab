import {
  baseNameOf,
  type FieldPath,
  identityLabel,
  identityOf,
  isMap,
  mapAt,
  stringAt,
  type Value,
  type ValueMap,
  valueAt,
} from '@veranda/krm';
import { entriesAt, type Located } from '../pods';
import { forUpdates, type Hazard, typeOf } from '../rule';
import { stepBetween } from '../version-steps';

/** An image or a chart, at the version that a resource names. */
interface Use {
  readonly what: 'image' | 'chart';
  readonly name: string;
  readonly version: string;
  readonly path: FieldPath;
  /** Tells apart two uses of one image. */
  readonly container?: string | undefined;
}

export const versionSteps = forUpdates((before, after) => {
  const earlier = usesIn(before);
  return usesIn(after).flatMap((use): Hazard[] => {
    const { what, name, version, path, container } = use;
    // The same image may come from a mirror.
    const same = earlier.filter((it) => it.what === what && baseNameOf(it.name) === baseNameOf(name));
    const old = same.find((it) => it.container === container) ?? (same.length === 1 ? same[0] : undefined);
    const isOfficial = what === 'chart' || /^((docker\.io\/)?library\/|docker\.io\/)?[^/]+$/.test(name);
    const code = old && stepBetween(old.version, version, isOfficial);
    if (!code || (what === 'chart' && same.some((it) => it.version === version))) return [];
    const subject = what === 'image' ? `The image ${name} of ${identityLabel(identityOf(after))}` : `The chart ${name}`;
    const message =
      code === 'downgrade'
        ? `${subject} goes back from ${old.version} to ${version}.`
        : `${subject} goes from ${old.version} to ${version}, a new major version.`;
    const content = [what, baseNameOf(name), old.version, version];
    return [{ code, resource: after, path, message, content, standsAlone: true, hint: version }];
  });
});

function usesIn(resource: ValueMap): Use[] {
  return [...imagesIn(resource.spec, ['spec']), ...declaredCharts(resource), ...labelledChart(resource)];
}

const MOST_DEPTH = 12;

/** Wherever they stand, since an operator's resource names its database's image outside any pod. */
function imagesIn(value: Value | undefined, path: FieldPath): Use[] {
  if (path.length > MOST_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item, at) => imagesIn(item, [...path, at]));
  return Object.entries(isMap(value) ? value : {}).flatMap(([key, child]): Use[] => {
    if (typeof child !== 'string') return imagesIn(child, [...path, key]);
    const [, name, version] = (/^image(Name)?$/.test(key) && /^([^@\s]+):([^:/@]+)(@.*)?$/.exec(child)) || [];
    const container = stringAt(value, 'name') ?? path.join('.');
    return name && version ? [{ what: 'image', name, version, path: [...path, key], container }] : [];
  });
}

function declaredCharts(resource: ValueMap): Use[] {
  const chart = (name: string | undefined, ...path: FieldPath): Use[] => {
    const version = valueAt(resource, path);
    return name && version ? [{ what: 'chart', name: baseNameOf(name), version: String(version), path }] : [];
  };
  const inApplication = (...at: string[]): Use[] => {
    const spec: Located = { value: mapAt(resource, ...at) ?? {}, path: at };
    const sources = [{ value: mapAt(spec.value, 'source'), path: [...at, 'source'] }, ...entriesAt(spec, 'sources')];
    return sources.flatMap(({ value, path }) => chart(stringAt(value, 'chart'), ...path, 'targetRevision'));
  };
  switch (typeOf(resource)) {
    case 'HelmRelease.helm.toolkit.fluxcd.io':
      return chart(stringAt(resource, 'spec', 'chart', 'spec', 'chart'), 'spec', 'chart', 'spec', 'version');
    case 'HelmChart.source.toolkit.fluxcd.io':
      return chart(stringAt(resource, 'spec', 'chart'), 'spec', 'version');
    case 'OCIRepository.source.toolkit.fluxcd.io':
      return ['semver', 'tag']
        .flatMap((key) => chart(stringAt(resource, 'spec', 'url'), 'spec', 'ref', key))
        .slice(0, 1);
    case 'Application.argoproj.io':
      return inApplication('spec');
    case 'ApplicationSet.argoproj.io':
      return inApplication('spec', 'template', 'spec');
    default:
      return [];
  }
}

/** Most charts sign what they render, which tells of those that a kustomization or another chart names. */
function labelledChart(resource: ValueMap): Use[] {
  return ['helm.sh/chart', 'chart'].flatMap((key): Use[] => {
    const path = ['metadata', 'labels', key];
    const [, name, version] = /^(.{1,63}?)-(v?\d+\.\d+\.\d+[^_]*)/.exec(stringAt(resource, ...path) ?? '') ?? [];
    return name && version ? [{ what: 'chart', name, version, path }] : [];
  });
}
