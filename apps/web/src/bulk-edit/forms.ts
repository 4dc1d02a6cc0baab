import type { Edits } from '@veranda/api';

export type Values = Readonly<Record<string, string>>;

export interface FormField {
  readonly key: string;
  readonly label: string;
  readonly type?: 'lines' | 'switch' | 'function';
  readonly placeholder?: string;
  readonly description?: string;
  readonly isOptional?: boolean;
}

/** How one kind of edit is asked for. */
export interface EditForm {
  readonly label: string;
  readonly help: string;
  /** Each row holds fields side by side. */
  readonly rows: readonly (readonly FormField[])[];
  /** A text says what is wrong with the values. */
  editOf(values: Values): Edits | string;
}

const FILTER: FormField[] = [
  { key: 'kind', label: 'Only this kind', placeholder: 'Any', isOptional: true },
  { key: 'name', label: 'Only this name', placeholder: 'Any', isOptional: true },
];

/** Undefined where nothing is typed. */
function word(text: string | undefined): string | undefined {
  return text?.trim() || undefined;
}

function metadataForm(noun: 'label' | 'annotation', label: string): EditForm {
  return {
    label,
    help: "It goes into each resource's own metadata. A selector is never changed.",
    rows: [
      [
        { key: 'key', label: 'Key', placeholder: 'team' },
        { key: 'value', label: 'Value', isOptional: true },
      ],
      FILTER,
      [
        { key: 'templates', label: 'Also in pod templates, which restarts the pods', type: 'switch' },
        { key: 'remove', label: 'Remove it instead', type: 'switch' },
      ],
    ],
    editOf: ({ key = '', value = '', kind, name, templates, remove }) => ({
      [noun]: {
        key: key.trim(),
        value: remove ? null : value,
        kind: word(kind),
        name: word(name),
        templates: !!templates,
      },
    }),
  };
}

export const FORMS: readonly EditForm[] = [
  {
    label: 'Set an image',
    help: "It goes where each package sets it: a setter, an overlay's images, a release's values, or the resource.",
    rows: [
      [
        { key: 'name', label: 'Image', placeholder: 'ghcr.io/example/web' },
        { key: 'version', label: 'New tag or digest', isOptional: true },
      ],
      [{ key: 'newName', label: 'New name', placeholder: 'The same', isOptional: true }],
    ],
    editOf({ name = '', version = '', newName }): Edits | string {
      if (!word(version) && !word(newName)) return 'Give a new tag, digest or name.';
      const [newTag, digest] = version
        .trim()
        .replace(/^(?=sha\d+:)/, '@')
        .split('@')
        .map(word);
      return { image: { name: name.trim(), newName: word(newName), newTag, digest } };
    },
  },
  {
    label: "Set a chart's version",
    help: "In Flux's releases and sources, Argo CD's applications, and a kustomization's helmCharts.",
    rows: [
      [
        { key: 'name', label: 'Chart', placeholder: 'podinfo' },
        { key: 'version', label: 'Version' },
      ],
    ],
    editOf: ({ name = '', version = '' }) => ({ chart: { name: name.trim(), version } }),
  },
  {
    label: 'Set a setter',
    help: 'In each kpt package that has a setter of this name.',
    rows: [
      [
        { key: 'name', label: 'Setter' },
        { key: 'value', label: 'Value', isOptional: true },
      ],
    ],
    editOf: ({ name = '', value = '' }) => ({ setter: { name: name.trim(), value } }),
  },
  {
    label: 'Set a field',
    help: 'One value in each resource of a kind. A missing key is made.',
    rows: [
      [{ key: 'kind', label: 'Kind', placeholder: 'Deployment' }, ...FILTER.slice(1)],
      [{ key: 'path', label: 'Path', placeholder: 'spec.template.spec.containers[name=app].resources.limits.memory' }],
      [{ key: 'value', label: 'Value', isOptional: true }],
    ],
    editOf: ({ kind = '', name, path = '', value = '' }) => ({
      field: { kind: kind.trim(), name: word(name), path: path.trim(), value },
    }),
  },
  metadataForm('label', 'Set a label'),
  metadataForm('annotation', 'Set an annotation'),
  {
    label: "Set a function's version",
    help: 'In each step of a pipeline that runs this function.',
    rows: [
      [
        { key: 'image', label: 'Function', placeholder: 'apply-setters' },
        { key: 'version', label: 'Version' },
      ],
    ],
    editOf: ({ image = '', version = '' }) => ({ functionVersion: { image: image.trim(), version: version.trim() } }),
  },
  {
    label: 'Run a function',
    help: 'A built-in function runs once on each package, and is not added to its pipeline.',
    rows: [
      [{ key: 'image', label: 'Function', type: 'function' }],
      [
        {
          key: 'settings',
          label: 'Settings',
          type: 'lines',
          description: 'One key=value on each line.',
          isOptional: true,
        },
      ],
    ],
    editOf({ image = '', settings = '' }): Edits | string {
      const lines = settings.split('\n').filter(word);
      const odd = lines.find((line) => line.indexOf('=') < 1);
      if (odd) return `Write "${odd}" as key=value.`;
      const pairs = lines.map((line) => [
        line.slice(0, line.indexOf('=')).trim(),
        line.slice(line.indexOf('=') + 1).trim(),
      ]);
      return { function: { image, configMap: Object.fromEntries(pairs) } };
    },
  },
  {
    label: 'Run a script',
    help: 'A Starlark script runs once on each package, and changes ctx.resource_list["items"].',
    rows: [
      [
        {
          key: 'source',
          label: 'Script',
          type: 'lines',
          placeholder:
            'for resource in ctx.resource_list["items"]:\n  if resource["kind"] == "Deployment":\n    resource["spec"]["replicas"] = 2',
        },
      ],
    ],
    editOf: ({ source = '' }) => ({ script: { source } }),
  },
];

export function editIn(form: EditForm, values: Values): Edits | string {
  const missing = form.rows
    .flat()
    .find(({ key, type, isOptional }) => !isOptional && type !== 'switch' && !word(values[key]));
  return missing ? `Fill in ${missing.label}.` : form.editOf(values);
}
