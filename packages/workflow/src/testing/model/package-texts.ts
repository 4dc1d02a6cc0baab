// Every value that anyone writes is a number that occurs nowhere else, so the output alone tells whose values it holds.
import type { Dice } from './dice';

export type Texts = Readonly<Record<string, string>>;

/** What a person does to a package's files. */
export interface Edit {
  readonly files: Record<string, string | null>;
  readonly written: readonly string[];
  /** The values that they saw, and replaced or deleted. */
  readonly replaced: readonly string[];
}

/** Each field is the one line with that key. */
const FILES = {
  a: 'settings.yaml',
  b: 'settings.yaml',
  replicas: 'deployment.yaml',
  image: 'deployment.yaml',
  value: 'deployment.yaml',
  optional: 'optional.yaml',
  minReadySeconds: 'patch.yaml',
} as const;
const FIELDS = Object.keys(FILES) as Field[];
const KUSTOMIZATION = 'kustomization.yaml';

export type Field = keyof typeof FILES;

export interface Blueprint {
  readonly values: Readonly<Partial<Record<Field, string>>>;
  readonly hasReplicaSetter: boolean;
}

/** Gives out values, and remembers the field of each. */
export class Values {
  readonly #fields = new Map<string, Field | undefined>();

  next(field?: Field): string {
    const value = String(7_000_000 + this.#fields.size);
    this.#fields.set(value, field);
    return value;
  }

  fieldOf(value: string): Field | undefined {
    return this.#fields.get(value);
  }
}

export function valuesIn(text: string | undefined): string[] {
  return text?.match(/(?<![\da-f])7\d{6}(?![\da-f])/g) ?? [];
}

export function nextBlueprint(dice: Dice, values: Values, before: Blueprint | undefined, isBuilt: boolean): Blueprint {
  const next = FIELDS.flatMap((field) => {
    const old = before?.values[field];
    const isAbsent =
      field === 'optional' ? before && !old !== dice.chance(0.4) : field === 'minReadySeconds' && !isBuilt;
    return isAbsent ? [] : [[field, old && dice.chance(0.65) ? old : values.next(field)]];
  });
  return {
    values: Object.fromEntries(next),
    hasReplicaSetter: !!before && (before.hasReplicaSetter || dice.chance(0.5)),
  };
}

export function configMap(name: string, data: string, annotations = ''): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${annotations}data:\n${data}`;
}

export function textsOfBlueprint({ values, hasReplicaSetter }: Blueprint): Record<string, string | null> {
  const { a, b, replicas, image, value, optional, minReadySeconds } = values;
  const local = '  annotations:\n    config.kubernetes.io/local-config: "true"\n';
  const deployment = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n';
  const kustomization = 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata:\n  name: web\n';
  const listed = ['settings.yaml', ...(optional ? ['optional.yaml'] : []), 'deployment.yaml'];
  return {
    Kptfile: `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: web
${local}pipeline:
  mutators:
    - image: set-labels:v0.2
      configMap:
        tier: web
    - image: apply-setters:v0.2
      configPath: setters.yaml
`,
    'setters.yaml': configMap(
      'setters',
      `  tag: v${image}\n${hasReplicaSetter ? `  count: "${replicas}"\n` : ''}`,
      local,
    ),
    'settings.yaml': configMap('settings', `  a: v${a}\n  b: v${b}\n`),
    'optional.yaml': optional ? configMap('optional', `  optional: v${optional}\n`) : null,
    'deployment.yaml': `${deployment}spec:
  replicas: ${replicas}${hasReplicaSetter ? ' # kpt-set: ${count}' : ''}
  template:
    spec:
      containers:
        - name: app
          image: example.com/web:v${image} # kpt-set: example.com/web:\${tag}
          env:
            - name: MODE
              value: v${value}
`,
    ...(minReadySeconds && {
      'patch.yaml': `${deployment}spec:\n  minReadySeconds: ${minReadySeconds}\n`,
      [KUSTOMIZATION]: `${kustomization}${local}resources:\n${listed.map((path) => `  - ${path}\n`).join('')}patches:\n  - path: patch.yaml\n`,
    }),
  };
}

/** The editor shows which fields a setter fills, so its users change the setter. With git, people overlook that. */
export function randomEdit(dice: Dice, values: Values, texts: Texts, minds: 'setters' | 'nothing'): Edit {
  const own = Object.keys(texts).filter((path) => path.startsWith('own-'));
  const doomed = dice.pick([...own, FILES.optional].filter((path) => path in texts));
  if (doomed && dice.chance(0.08)) return deleteFile(texts, doomed);
  if (dice.chance(0.1)) return addFile(texts, values.next());

  const places = [
    ...FIELDS.map((field) => [field, FILES[field]] as const),
    ...own.map((path) => ['own', path] as const),
  ];
  const [field, path] = dice.pick(places.filter(([key, file]) => lineOf(texts, file, key))) ?? ['own', ''];
  const value = values.next(field === 'own' ? undefined : field);
  const line = lineOf(texts, path, field) ?? '';
  const setter = /kpt-set: .*\$\{(\w+)\}/.exec(line)?.[1];
  const setterLine = setter && minds === 'setters' ? lineOf(texts, 'setters.yaml', setter) : undefined;
  const [file, old] = setterLine ? ['setters.yaml', setterLine] : [path, line];
  const text = texts[file]?.replace(old, () => old.replace(/\d{7}/, value)) ?? '';
  return { files: { [file]: text }, written: [value], replaced: valuesIn(line + old) };
}

function lineOf(texts: Texts, path: string, key: string): string | undefined {
  return new RegExp(`^ +${key}: .*\\d{7}.*$`, 'm').exec(texts[path] ?? '')?.[0];
}

export function addFile(texts: Texts, value: string, kind = 'own'): Edit {
  // In letters, so that the name is not taken for the value.
  const name = `${kind}-${value.replace(/\d/g, (digit) => 'klmnopqrst'.charAt(Number(digit)))}`;
  const listing = texts[KUSTOMIZATION]?.replace('resources:\n', `$&  - ${name}.yaml\n`);
  const files = {
    [`${name}.yaml`]: configMap(name, `  own: v${value}\n`),
    ...(listing && { [KUSTOMIZATION]: listing }),
  };
  return { files, written: [value], replaced: [] };
}

export function deleteFile(texts: Texts, path: string): Edit {
  const listing = texts[KUSTOMIZATION]?.replace(`  - ${path}\n`, '');
  const files = { [path]: null, ...(listing && { [KUSTOMIZATION]: listing }) };
  return { files, written: [], replaced: valuesIn(texts[path]) };
}
