import type { Schema } from '../schemas/schema';
import { UPDATE_STRATEGIES } from './kptfile';

const text = (description: string): Schema => ({ type: 'string', description });
const choice = (description: string, values: readonly string[]): Schema => ({ ...text(description), enum: values });
const strings = (description: string): Schema => ({
  type: 'object',
  description,
  additionalProperties: { type: 'string' },
});
const list = (description: string, items: Schema): Schema => ({ type: 'array', description, items });
const map = (description: string, properties: Record<string, Schema>, required: string[] = []): Schema => ({
  type: 'object',
  description,
  properties,
  required,
});
const keyedBy = (key: string): Schema => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] });

const labelled = { labels: strings('Labels.'), annotations: strings('Annotations.') };
const named = { name: text('The name.'), namespace: text('The namespace.'), ...labelled };
const gitAddress = {
  repo: text('The address of the git repository.'),
  directory: text('The folder of the package in that repository.'),
  ref: text('A tag, branch or commit.'),
};

const selector = map('Matches resources that have all of the given values.', {
  apiVersion: text('Such as apps/v1.'),
  kind: text('Such as Deployment.'),
  ...named,
});

const pipelineFunction = map('One step of the pipeline.', {
  image: text('The function, as a container image or the short name of a catalog function.'),
  tag: text('A version or semver range that replaces the tag of the image.'),
  exec: text('A program to run instead of an image. It runs only where that is allowed.'),
  name: text('Tells this step from others when packages are merged.'),
  configPath: text('A file of this package that holds the function config.'),
  configMap: strings('The function config, given inline.'),
  selectors: list('The function sees only resources that match one of these.', selector),
  exclude: list('The function does not see resources that match one of these.', selector),
});

const gate = map('A gate.', { conditionType: text('The condition that must be True.') }, ['conditionType']);
const condition = map(
  'A condition.',
  {
    type: text('What the condition is about.'),
    status: choice('Whether it holds.', ['True', 'False', 'Unknown']),
    reason: text('Why, in one CamelCase word.'),
    message: text('Why, in a sentence.'),
  },
  ['type', 'status'],
);

export const KPTFILE_SCHEMA: Schema = map(
  'Makes a folder a package.',
  {
    apiVersion: choice('The version of the Kptfile format.', ['kpt.dev/v1']),
    kind: choice('Always Kptfile.', ['Kptfile']),
    metadata: map('The name of the package, with its labels and annotations.', named, ['name']),
    upstream: map('The package that this one was cloned from.', {
      type: choice('The kind of source.', ['git']),
      git: map('The source, as it was asked for.', gitAddress),
      updateStrategy: choice('How upgrades treat local changes.', UPDATE_STRATEGIES),
    }),
    upstreamLock: map('Exactly what was fetched: the base of the next upgrade.', {
      type: choice('The kind of source.', ['git', 'generic']),
      git: map('The source in git.', { ...gitAddress, commit: text('The commit that was fetched.') }),
      generic: map('A source outside git.', {
        storeID: text('The store.'),
        resourceID: text('The package in that store.'),
        resourceVersion: text('Its version.'),
      }),
    }),
    info: map('About the package.', {
      site: text('A web page about it.'),
      emails: list('Who looks after it.', { type: 'string' }),
      license: text('Its SPDX licence identifier.'),
      licenseFile: text('The file that holds its licence.'),
      description: text('What it is for.'),
      keywords: list('Words to find it by.', { type: 'string' }),
      man: text('Where its manual is.'),
      readinessGates: {
        ...list('Conditions that must hold before it is proposed.', gate),
        ...keyedBy('conditionType'),
      },
    }),
    pipeline: map('The functions that run when the package is rendered.', {
      mutators: list('Functions that change resources, in order.', pipelineFunction),
      validators: list('Functions that check the result.', pipelineFunction),
    }),
    inventory: map('The inventory object that `kpt live` uses.', { ...named, inventoryID: text('Its identifier.') }),
    status: map('What tools have recorded about the package.', {
      conditions: { ...list('The conditions that readiness gates refer to.', condition), ...keyedBy('type') },
      renderStatus: { type: 'object', description: 'The outcome of the last render by kpt.' },
    }),
  },
  ['apiVersion', 'kind', 'metadata'],
);
