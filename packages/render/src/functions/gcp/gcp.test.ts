import { parseDocument, UPSTREAM_IDENTIFIER } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { deployableOutput } from '../../output';
import { kptfile, renderStep, resource } from '../step.test-support';

describe('generate-folders', () => {
  const parentRef = { kind: 'Folder', external: 123 };
  const hierarchy = (spec, metadata = {}) =>
    resource('blueprints.cloud.google.com/v1alpha3', 'ResourceHierarchy', 'h', {
      metadata,
      spec: { parentRef, ...spec },
    });
  const generate = (...app) => renderStep({ image: 'generate-folders:v0.1' }, app);

  it('expands subtrees below a parent folder, and cites each name', async () => {
    const subtrees = { stages: ['QA'], teams: [{ 2024: { $subtree: 'stages' } }] };
    const { texts, origins } = await generate(hierarchy({ subtrees, config: [{ 'R&D': { $subtree: 'teams' } }] }));
    const specs = Object.entries(texts).flatMap(([file, text]) =>
      file.startsWith('folder_') ? [[file, parseDocument(text).value.spec]] : [],
    );
    expect(Object.fromEntries(specs)).toEqual({
      'folder_rd.yaml': { displayName: 'R&D', folderRef: { external: '123' } },
      'folder_rd.2024.yaml': { displayName: '2024', folderRef: { name: 'rd' } },
      'folder_rd.2024.qa.yaml': { displayName: 'QA', folderRef: { name: 'rd.2024' } },
    });
    expect(origins.at(-1).sources).toMatchObject([{ name: 'spec.subtrees.stages[0]', place: { file: 'app.yaml' } }]);
  });

  it('rewrites a Folder where it is, and lets it keep its own upstream identity', async () => {
    const folder = (annotations, spec) =>
      resource('resourcemanager.cnrm.cloud.google.com/v1beta1', 'Folder', 'dev', { metadata: { annotations }, spec });
    const { app } = await generate(
      hierarchy({ config: ['Dev'] }, { annotations: { team: 'a', [UPSTREAM_IDENTIFIER]: 'hierarchy' } }),
      folder({ [UPSTREAM_IDENTIFIER]: 'folder' }, { displayName: 'old' }),
    );
    expect(app[1]).toEqual(
      folder({ team: 'a', [UPSTREAM_IDENTIFIER]: 'folder' }, { displayName: 'Dev', folderRef: { external: '123' } }),
    );
  });

  it.each(['config.kubernetes.io/function', 'config.k8s.io/function'])(
    'deploys the Folders of a hierarchy that has the annotation %s',
    async (key) => {
      const { files } = await generate(hierarchy({ config: ['Dev'] }, { annotations: { [key]: 'container: {}' } }));
      expect(parseDocument(deployableOutput(files).text).value).toMatchObject({ kind: 'Folder' });
    },
  );

  const tenfold = (level: number) =>
    [...'abcdefghij'].map((name) => ({ [name]: level ? { $subtree: `s${level - 1}` } : [] }));
  const bomb = Object.fromEntries(Array.from({ length: 12 }, (_, level) => [`s${level}`, tenfold(level)]));

  it.each([
    ['`spec.parentRef.external` is missing', { parentRef: {}, config: ['a'] }],
    ['no subtree `s`', { subtrees: { s: [{ a: { $subtree: 's' } }] } }],
    ['would both be named team-a', { config: ['Team A', 'team_a'] }],
    ['gives no resource name', { config: ['財務'] }],
    ['more than 10,000 folders', { subtrees: bomb, config: tenfold(12) }],
  ])('refuses with: %s', async (message, spec) => {
    expect(await generate(hierarchy(spec))).toMatchObject({
      status: 'failed',
      report: expect.stringContaining(message),
    });
  });
});

describe('enable-gcp-services', () => {
  const set = (...services) =>
    resource('blueprints.cloud.google.com/v1alpha1', 'ProjectServiceSet', 'p', {
      metadata: { namespace: 'ns', annotations: { team: 'a' } },
      spec: { services },
    });
  const enable = (app, others?) => renderStep({ image: 'enable-gcp-services:v0.1' }, app, others);

  it('writes beside the set, and marks the set as local config', async () => {
    const { texts } = await enable([], { 'apis/set.json': JSON.stringify(set('dns.googleapis.com')) });
    expect(JSON.parse(texts['apis/set.json']).metadata.annotations['config.kubernetes.io/local-config']).toBe('true');
    const { metadata, spec } = parseDocument(texts['apis/ns/service_p-dns.yaml']).value;
    expect(spec).toEqual({ resourceID: 'dns.googleapis.com' });
    expect(Object.keys(metadata.annotations)).toEqual(['team', 'blueprints.cloud.google.com/ownerReference']);
  });

  it.each([
    [[], 'lists no service'],
    [['dns.com'], 'must be a host name'],
    [['dns.googleapis.com', 'dns.example.com'], 'would both be named p-dns'],
  ])('refuses %j', async (services, message) => {
    expect((await enable([set(...services)])).report).toContain(message);
  });
});

describe('set-project-id', () => {
  const step = { image: 'set-project-id:v0.2.0', configMap: { 'project-id': 'new' } };
  const setters = (project: string) => kptfile({ image: 'apply-setters:v0.2', configMap: { 'project-id': project } });

  it('fills in only what is missing or empty', async () => {
    const app = [
      resource('core.cnrm.cloud.google.com/v1beta1', 'ConfigConnector', 'a'),
      resource('iam.cnrm.cloud.google.com/v1beta1', 'IAMPolicy', 'b', {
        metadata: { annotations: { 'cnrm.cloud.google.com/project-id': 'own' } },
      }),
    ];
    const result = await renderStep(step, app, { 'empty/Kptfile': setters(''), 'own/Kptfile': setters('own') });
    expect(result.app).toEqual(app);
    expect(result.texts['own/Kptfile']).toBe(setters('own'));
    expect(parseDocument(result.texts['empty/Kptfile']).value).toEqual(parseDocument(setters('new')).value);
  });

  it('needs a Kptfile', async () => {
    expect((await renderStep({ ...step, exclude: [{ kind: 'Kptfile' }] }, [])).report).toContain('No Kptfile');
  });
});
