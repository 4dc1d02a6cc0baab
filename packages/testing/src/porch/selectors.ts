import { baseNameOf, readKptfile } from '@veranda/krm';
import type { Revision } from './model';
import { Status } from './status';

type Test = (revision: Revision, value: string) => boolean;

const FIELDS: Readonly<Record<string, Test>> = {
  'metadata.name': ({ name }, value) => name === value,
  'metadata.namespace': ({ repository }, value) => repository.metadata.namespace === value,
  'spec.repository': ({ repository }, value) => repository.metadata.name === value,
  'spec.packageName': ({ packageName }, value) => [packageName, baseNameOf(packageName)].includes(value),
  'spec.workspaceName': ({ workspace }, value) => workspace === value,
  'spec.revision': ({ number }, value) => value === '0' || String(number) === value,
  'spec.lifecycle': ({ lifecycle }, value) => lifecycle === value,
};

/** The field and label selectors of a query, by equality. */
export function selecting(query: URLSearchParams): (revision: Revision) => boolean {
  const terms = (name: string): string[][] => (query.get(name)?.split(',') ?? []).map((term) => term.split(/==?/));
  const fields = terms('fieldSelector').map(([field = '', value = '']) => ({ test: testFor(field), value }));
  return (revision) =>
    fields.every(({ test, value }) => test(revision, value)) &&
    terms('labelSelector').every(([key = '', value]) => revision.metadata.labels?.[key] === value);
}

function testFor(field: string): Test {
  const key = /^spec\.packageMetadata\.labels\[(.+)\]$/.exec(field)?.[1];
  if (key) return ({ files }, value) => readKptfile(files.Kptfile ?? '').kptfile.metadata?.labels?.[key] === value;
  const test = FIELDS[field];
  if (!test) throw new Status(400, `"${field}" is not a known field selector`);
  return test;
}
