import { readFileSync } from 'node:fs';
import { listAt, parseYaml, readSchema, type Schema, stringAt, type ValueMap, valueAt } from '@veranda/krm';
import { corpusPath, hasCorpus } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { readSubmission } from './read-submission';
import { PORCH_SCHEMAS } from './schemas';

const read = (path: string) => readFileSync(corpusPath(path), 'utf8');

function fieldsOf({ type, properties = {}, items }: Schema, path = 'spec'): string[] {
  const children = Object.entries(properties).flatMap(([key, child]) => fieldsOf(child, `${path}.${key}`));
  return [`${path}: ${type}`, ...children, ...(items ? fieldsOf(items, `${path}[]`) : [])].sort();
}

describe.skipIf(!hasCorpus())("Porch's own definitions", () => {
  it.each(['PackageVariant', 'PackageVariantSet'])('give a %s the same fields', (kind) => {
    const ours = PORCH_SCHEMAS.get(kind)?.properties;
    const { parts } = parseYaml(read(`porch/crds/config.porch.kpt.dev_${kind.toLowerCase()}s.yaml`));
    const served = parts
      .flatMap(({ document }) => listAt(document.value, 'spec', 'versions'))
      .find((version) => ours?.apiVersion?.enum?.[0] === `config.porch.kpt.dev/${stringAt(version, 'name')}`);
    const theirs = readSchema(valueAt(served, ['schema', 'openAPIV3Schema', 'properties', 'spec']) as ValueMap);
    expect(fieldsOf(ours?.spec ?? {})).toEqual(fieldsOf(theirs));
  });

  it.each(['nephio-blueprint-repo/pv-repo.yaml', 'nephio-workload-cluster-gke/pv-cluster.yaml'])(
    "accept Nephio's %s, and so do ours",
    (file) => {
      const { objects, problems } = readSubmission(read(`packages/nephio-catalog/infra/gcp/${file}`));
      expect([objects.map(({ role }) => role), problems]).toEqual([['variant'], []]);
    },
  );
});
