import { fileURLToPath } from 'node:url';
import { identityLabel, identityOf, parseYaml, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { describe, expect, it } from 'vitest';
import { deployableOutput, renderPackage } from './index';
import { failure, rendered } from './packages.test-support';

const read = (path: string) => readFolder(fileURLToPath(new URL(`fixtures/${path}`, import.meta.url)));
const asSavedOnWindows = (texts: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(texts).map(([path, text]) => [path, `\uFEFF${text.trimEnd().replaceAll('\n', '\r\n')}`]),
  );

describe.each(['nested-setters-same-value', 'nested-setters-parent-overrides', 'patch-files-in-package'])(
  '%s',
  (name) => {
    const [input, expected] = [textsOf(read(`${name}/input`)), textsOf(read(`${name}/expected`))];

    it('renders byte for byte', async () => {
      expect(await rendered(input)).toEqual(expected);
    });

    it('does so with CRLF, a byte order mark and no final line break', async () => {
      expect(await rendered(asSavedOnWindows(input))).toEqual(asSavedOnWindows(expected));
    });
  },
);

it('shows the readings of an ambiguous setter', async () => {
  const message = await failure(textsOf(read('setters-ambiguous/input')));
  expect(message).toMatch(/^bucket.yaml:4: .*`metadata.name` of Bucket.*the setter `purpose` has no value/);
  expect(message).toContain('(account = "shop-prod-7", purpose = "audit-logs")');
  expect(message).toContain('(account = "shop-prod-7-audit", purpose = "logs")');
});

it('says where a misplaced pipeline belongs, and offers the fix', async () => {
  const { status, problems } = await renderPackage(read('pipeline-under-info/input'));
  expect(status).toBe('failed');
  expect(problems).toMatchObject([{ file: 'Kptfile', line: 9, fix: { title: 'Move pipeline to the top level' } }]);
  expect(problems[0]!.message).toContain('`pipeline` belongs at the top level, not under `info`');
});

it('prints only what can be deployed, Namespace first', async () => {
  const { files } = await renderPackage(read('deployable-output/input'));
  const { text, notes } = deployableOutput(files);
  const [first, ...rest] = parseYaml(text).parts.map(({ document }) => identityLabel(identityOf(document.value)));
  expect([first, ...rest.sort()]).toEqual(['Namespace/jobs', 'ConfigMap/settings', 'Deployment/scheduler']);
  expect(text).toContain('team: batch');
  expect(text).not.toMatch(/internal\.|\/path|\/index/);
  expect(notes).toEqual([]);
});
