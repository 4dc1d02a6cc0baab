import { type FieldPath, type PipelineFunction, type Value, valueAt } from '@veranda/krm';
import type { PackageAddress } from '../../catalog/revision';
import type { MapExpressions, Stage, Strings, Template, VariantSpec } from '../objects/specs';
import { evaluate, type Scope } from './expressions';

/** The variant that a template describes for one target. `repositoryScope` adds the downstream repository, once known. */
export function fillTemplate(
  template: Template,
  defaults: PackageAddress,
  targetScope: Scope,
  repositoryScope: (name: string) => Scope,
): Omit<VariantSpec, 'upstream'> {
  const { downstream = {}, packageContext: context = {} } = template;
  const early = { repoDefault: defaults.repo, packageDefault: defaults.package, ...targetScope };
  const repo = downstream.repoExpr
    ? evaluate(downstream.repoExpr, ['downstream', 'repoExpr'], early)
    : downstream.repo || defaults.repo;
  const scope = { ...early, ...repositoryScope(repo) };

  const text = (fixed: string | undefined, source: string | undefined, ...path: FieldPath): string =>
    source === undefined ? (fixed ?? '') : evaluate(source, path, scope);
  const map = (fixed: Strings | undefined, expressions: MapExpressions | undefined, ...path: FieldPath): Strings => ({
    ...fixed,
    ...Object.fromEntries(
      (expressions ?? []).map(({ key, keyExpr, value, valueExpr }, index) => [
        text(key, keyExpr, ...path, index, 'keyExpr'),
        text(value, valueExpr, ...path, index, 'valueExpr'),
      ]),
    ),
  });
  const steps = (stage: Stage): PipelineFunction[] =>
    (template.pipeline?.[stage] ?? []).map(({ configMapExprs, ...step }, index) =>
      configMapExprs?.length
        ? { ...step, configMap: map(step.configMap, configMapExprs, 'pipeline', stage, index, 'configMapExprs') }
        : step,
    );

  return {
    downstream: {
      repo,
      package: text(downstream.package || defaults.package, downstream.packageExpr, 'downstream', 'packageExpr'),
    },
    adoptionPolicy: template.adoptionPolicy,
    deletionPolicy: template.deletionPolicy,
    labels: map(template.labels, template.labelExprs, 'labelExprs'),
    annotations: map(template.annotations, template.annotationExprs, 'annotationExprs'),
    packageContext: {
      data: map(context.data, context.dataExprs, 'packageContext', 'dataExprs'),
      removeKeys: [
        ...(context.removeKeys ?? []),
        ...(context.removeKeyExprs ?? []).map((source, index) =>
          evaluate(source, ['packageContext', 'removeKeyExprs', index], scope),
        ),
      ],
    },
    pipeline: { mutators: steps('mutators'), validators: steps('validators') },
    injectors: template.injectors?.map(({ name, nameExpr, ...injector }, index) => ({
      ...injector,
      name: text(name, nameExpr, 'injectors', index, 'nameExpr'),
    })),
  };
}

const COMPUTED_BY = new Map<string | number | undefined, string>([
  ['repo', 'repoExpr'],
  ['package', 'packageExpr'],
  ['name', 'nameExpr'],
  ['labels', 'labelExprs'],
  ['data', 'dataExprs'],
  ['removeKeys', 'removeKeyExprs'],
]);

/** Where a template gives a field of its variant: in that very place, or in the expressions beside it. */
export function originOf(field: FieldPath, template: Value | undefined): FieldPath {
  const expressions = field.flatMap((step, depth) => {
    const key = COMPUTED_BY.get(step);
    return key ? [[...field.slice(0, depth), key]] : [];
  });
  return [field, ...expressions].find((path) => valueAt(template, path) !== undefined) ?? field;
}
