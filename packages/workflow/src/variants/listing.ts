import { identityOf, type Problem, standalone, stringifyYaml, type Value } from '@veranda/krm';
import { natural } from '../basics/words';
import { API_GROUP } from '../records/repository-objects';
import { type DesiredState, requireObject, requireVariant } from './desired/desired-state';
import type { VariantStatus } from './desired/variant-source';
import { type ControlObject, labelsOf, type Role, specOf, versionOf } from './objects/control-object';
import { SUBMITTED } from './objects/read-submission';
import { addressOf, type SetSpec, type Strings, type Upstream } from './objects/specs';
import type { Variants } from './variants';

export interface ObjectDescription extends Pick<ControlObject, 'key' | 'role' | 'name' | 'file'> {
  readonly kind: string;
  readonly labels: Strings;
  readonly version: string;
  readonly yaml: string;
  readonly upstream: Upstream | null;
  /** How many variants depend on it, and how many of those are ready. */
  readonly variants: number;
  readonly ready: number;
  /** Those in `yaml` have its lines, and the file that they would have in a plan. */
  readonly problems: Problem[];
}

export function findObjects({ objects }: DesiredState, { role, q }: { role?: Role; q?: string }): ControlObject[] {
  return [...objects.values()]
    .filter((object) => (role ?? object.role) === object.role && hasWords(q, [object.key], labelsOf(object.value)))
    .sort((a, b) => natural.compare(a.name, b.name));
}

export async function describeObject(
  variants: Pick<Variants, 'desired' | 'find'>,
  key: string,
): Promise<ObjectDescription> {
  const desired = await variants.desired();
  const object = requireObject(desired, key);
  const { role, name, file, value, document } = object;
  const dependants = desired.dependants.get(key) ?? [];
  const hasUpstream = (role === 'set' || role === 'variant') && !desired.invalid.has(key);
  return {
    key,
    role,
    name,
    file,
    kind: identityOf(value).kind,
    labels: labelsOf(value),
    version: versionOf(object),
    yaml: document.text,
    upstream: hasUpstream ? specOf<SetSpec>(object).upstream : null,
    variants: dependants.length,
    ready: dependants.filter((variant) => variants.find(variant.name)?.ready.status === 'True').length,
    problems: (desired.problemsOf.get(key) ?? []).map(({ fix: _fix, ...problem }) =>
      problem.file === file ? { ...problem, file: SUBMITTED, line: problem.line - object.line + 1 } : problem,
    ),
  };
}

export async function findVariants(
  variants: Variants,
  filter: { q?: string; of?: string; package?: string; ready?: 'true' | 'false' },
): Promise<VariantStatus[]> {
  const { dependants } = await variants.desired();
  const candidates =
    filter.of === undefined
      ? variants.list()
      : (dependants.get(filter.of) ?? []).flatMap(({ name }) => variants.find(name) ?? []);
  return candidates.filter(
    ({ name, upstream, downstream, labels, ready }) =>
      (!filter.package || filter.package === downstream.package) &&
      (!filter.ready || filter.ready === String(ready.status === 'True')) &&
      hasWords(filter.q, [name, addressOf(upstream), addressOf(downstream)], labels),
  );
}

/** A set's member is written nowhere, so it is shown as the PackageVariant that it amounts to. */
export function variantYaml(desired: DesiredState, name: string): string {
  const { object, spec } = requireVariant(desired, name);
  if (object.role === 'variant') return standalone(object.document).text;
  const { upstream, downstream, ...rest } = spec;
  const written = withoutEmpty({ upstream, downstream, ...rest });
  return stringifyYaml({
    apiVersion: `${API_GROUP}/v1alpha1`,
    kind: 'PackageVariant',
    metadata: { name },
    spec: written,
  });
}

function withoutEmpty(value: unknown): Value {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (typeof value !== 'object' || value === null) return (value ?? null) as Value;
  const fields = Object.entries(value).map(([key, child]) => [key, withoutEmpty(child)] as const);
  return Object.fromEntries(
    fields.filter(([, child]) => typeof child !== 'object' || Object.keys(child ?? {}).length > 0),
  );
}

function hasWords(query: string | undefined, names: readonly string[], labels: Strings): boolean {
  if (!query) return true;
  const text = [...names, ...Object.entries(labels).map((label) => label.join('='))].join(' ').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
