import { type FieldPath, formatPath, type PipelineFunction, readKptfile } from '@veranda/krm';
import { type LabelSelector, type SetSpec, type SetTarget, STAGES, type Upstream, type VariantSpec } from './specs';

/** A breach of a rule that no schema can state. The path counts from `spec`. */
export interface Fault {
  readonly path: FieldPath;
  readonly message: string;
}

const PACKAGE_PATH = /^([a-z\d]([a-z\d-]*[a-z\d])?\/)*[a-z\d]([a-z\d-]*[a-z\d])?$/;
const CONTEXT_KEY = /^[\w.-]{1,253}$/;
const RESERVED_KEYS = ['name', 'package-path'];

const faultIf = (broken: unknown, path: FieldPath, message: string): Fault[] => (broken ? [{ path, message }] : []);
const under = (prefix: FieldPath, faults: readonly Fault[]): Fault[] =>
  faults.map(({ path, message }) => ({ path: [...prefix, ...path], message }));

export function variantFaults(spec: VariantSpec): Fault[] {
  const {
    upstream,
    downstream,
    injectors = [],
    labels = {},
    packageContext: { data = {}, removeKeys = [] } = {},
  } = spec;
  return [
    ...upstreamFaults(upstream),
    ...faultIf(downstream.repo === '', ['downstream', 'repo'], 'Name the repository that gets the package.'),
    ...injectors.flatMap(({ name }, index) =>
      faultIf(name === '', ['injectors', index, 'name'], 'Name the source to inject, or remove this injector.'),
    ),
    ...faultIf('' in labels, ['labels', ''], 'A label needs a key.'),
    ...faultIf(
      !PACKAGE_PATH.test(downstream.package) || downstream.package.replaceAll('/', '').length > 63,
      ['downstream', 'package'],
      `"${downstream.package}" cannot name a package. Use up to 63 lower-case letters, digits and hyphens, with slashes between folders.`,
    ),
    ...faultIf(
      upstream.repo === downstream.repo && upstream.package === downstream.package,
      ['downstream'],
      'The downstream package is the upstream itself. Name another repository or package.',
    ),
    ...Object.keys(data).flatMap((key) => keyFaults(key, ['packageContext', 'data', key])),
    ...removeKeys.flatMap((key, index) => keyFaults(key, ['packageContext', 'removeKeys', index])),
    ...STAGES.flatMap((stage) =>
      (spec.pipeline?.[stage] ?? []).flatMap((step, index) => under(['pipeline', stage, index], stepFaults(step))),
    ),
  ];
}

export function setFaults({ upstream, targets }: SetSpec): Fault[] {
  return [
    ...upstreamFaults(upstream),
    ...faultIf(targets.length === 0, ['targets'], 'A set needs at least one target. Add one, or delete the set.'),
    ...targets.flatMap((target, index) => under(['targets', index], targetFaults(target))),
  ];
}

function upstreamFaults({ repo, package: name, revision, workspaceName }: Upstream): Fault[] {
  if (repo === '' || name === '')
    return [{ path: ['upstream'], message: "Name the upstream's repository and package." }];
  return faultIf(
    !revision && !workspaceName,
    ['upstream'],
    'Say which revision of the upstream to use, with `revision` or `workspaceName`.',
  );
}

function keyFaults(key: string, path: FieldPath): Fault[] {
  return [
    ...faultIf(
      RESERVED_KEYS.includes(key),
      path,
      `The context key \`${key}\` comes from the package's name. Use another key.`,
    ),
    ...faultIf(
      !CONTEXT_KEY.test(key),
      path,
      `"${key}" cannot be a context key. Use letters, digits, hyphens, dots and underscores.`,
    ),
  ];
}

function stepFaults(step: PipelineFunction): Fault[] {
  const kptfile = {
    apiVersion: 'kpt.dev/v1',
    kind: 'Kptfile',
    metadata: { name: 'step' },
    pipeline: { mutators: [step] },
  };
  return [
    ...readKptfile(JSON.stringify(kptfile)).problems.map(({ message }) => ({
      path: [],
      message: message.replace('`pipeline.mutators[0]`', 'This step'),
    })),
    ...faultIf(
      step.name?.includes('.'),
      ['name'],
      "The name of a variant's function may not hold a dot. Use a hyphen.",
    ),
  ];
}

function targetFaults({ repositories, repositorySelector, objectSelector, template = {} }: SetTarget): Fault[] {
  const { downstream = {}, injectors = [], labelExprs, annotationExprs, packageContext, pipeline } = template;
  const expressionLists = [
    { path: ['labelExprs'], entries: labelExprs },
    { path: ['annotationExprs'], entries: annotationExprs },
    { path: ['packageContext', 'dataExprs'], entries: packageContext?.dataExprs },
    ...STAGES.flatMap((stage) =>
      (pipeline?.[stage] ?? []).map((step, index) => ({
        path: ['pipeline', stage, index, 'configMapExprs'],
        entries: step.configMapExprs,
      })),
    ),
  ];
  return [
    ...faultIf(
      [repositories, repositorySelector, objectSelector].filter(Boolean).length !== 1,
      [],
      'A target needs exactly one of `repositories`, `repositorySelector` and `objectSelector`.',
    ),
    ...faultIf(
      repositories?.length === 0,
      ['repositories'],
      'This list is empty. Name a repository, or remove the target.',
    ),
    ...under(['repositorySelector'], selectorFaults(repositorySelector)),
    ...under(['objectSelector'], selectorFaults(objectSelector)),
    ...under(
      ['template'],
      [
        ...['repo', 'package'].flatMap((field) => pairFaults(downstream, field, ['downstream'], false)),
        ...injectors.flatMap((injector, index) => pairFaults(injector, 'name', ['injectors', index], true)),
        ...expressionLists.flatMap(({ path, entries = [] }) =>
          entries.flatMap((entry, index) =>
            ['key', 'value'].flatMap((field) => pairFaults(entry, field, [...path, index], true)),
          ),
        ),
      ],
    ),
  ];
}

function pairFaults(holder: object, field: string, path: FieldPath, isRequired: boolean): Fault[] {
  const given = [field, `${field}Expr`].filter((key) => key in holder).length;
  const message = `\`${formatPath(path)}\` takes ${isRequired ? 'exactly' : 'only'} one of \`${field}\` and \`${field}Expr\`.`;
  return faultIf(given > 1 || (isRequired && given === 0), path, message);
}

function selectorFaults(selector: LabelSelector | undefined): Fault[] {
  const unnamed = (path: FieldPath): Fault[] => [{ path, message: 'Name the label to test.' }];
  if ('' in (selector?.matchLabels ?? {})) return unnamed(['matchLabels', '']);
  return (selector?.matchExpressions ?? []).flatMap(({ key, operator, values = [] }, index) => {
    if (key === '') return unnamed(['matchExpressions', index, 'key']);
    const compares = operator === 'In' || operator === 'NotIn';
    return faultIf(
      compares !== values.length > 0,
      ['matchExpressions', index],
      `\`${operator}\` ${compares ? 'needs' : 'takes no'} \`values\`.`,
    );
  });
}
