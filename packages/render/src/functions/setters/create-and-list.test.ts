import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { kptfile, renderStep } from '../step.test-support';

const HEAD = 'apiVersion: example.com/v1\nkind: Site\nmetadata:\n  name: s\n';
const create = (configMap, body: string) => renderStep({ image: 'create-setters', configMap }, HEAD + body);

describe('create-setters', () => {
  it.each([
    [{ a: 'web', b: 'web-db' }, 'k: web-db.web # old\n', 'k: web-db.web # kpt-set: ${b}.${a}\n'],
    [{ a: '1.10', b: '' }, 'k: 1.10\nl: 1x10\n', 'k: 1.10 # kpt-set: ${a}\nl: 1x10\n'],
    [{ a: 'веб' }, 'k: 😀-веб-😀\n', 'k: 😀-веб-😀 # kpt-set: 😀-${a}-😀\n'],
    [{ a: 'web' }, 'k: |\n  web\n', 'k: |\n  web\n'],
    [{ a: '[q, z]' }, 'k: [z, q]\nl: [z]\n', 'k: # kpt-set: ${a}\n- z\n- q\nl: [z]\n'],
    [{ a: '[]' }, 'k: []\n', 'k: [] # kpt-set: ${a}\n'],
    [{ a: 'web' }, 'k: [web, db]\n', 'k:\n- web # kpt-set: ${a}\n- db\n'],
  ])('%j on %j', async (configMap, before, after) => {
    const { texts } = await create(configMap, before);
    expect(texts).toEqual({ Kptfile: kptfile({ image: 'create-setters', configMap }), 'app.yaml': HEAD + after });
  });

  it('takes a lone dash for text', async () => {
    expect((await create({ a: '-' }, 'k: x-z\n')).texts['app.yaml']).toContain('k: x-z # kpt-set: x${a}z\n');
  });

  it('makes comments from which apply-setters gives back the same values', async () => {
    const word = fc.string({ unit: fc.constantFrom('q', 'z', '-', '.'), minLength: 1, maxLength: 8 });
    await fc.assert(
      fc.asyncProperty(word, word, word, async (a, b, filler) => {
        const { texts } = await create({ a, b }, `k: "${a}${filler}${b}"\n`);
        expect(texts['app.yaml']).toContain('# kpt-set: ${');
        const applied = await renderStep({ image: 'apply-setters', configMap: { a, b } }, texts['app.yaml']);
        expect([applied.status, applied.texts['app.yaml']]).toEqual(['clean', texts['app.yaml']]);
      }),
      { numRuns: 25 },
    );
  });
});

describe('list-setters', () => {
  it('joins the configured setters with those that only comments name', async () => {
    const body = [
      'a: my-app-gcr-io # kpt-set: ${project}-${registry}',
      'b: my-app # kpt-set: ${project}',
      'c: 0.5 # kpt-set: ${share}',
      'd: on # kpt-set: ${live}',
      'e: a-b-c # kpt-set: ${left}-${right}',
    ].join('\n');
    const { messages } = await renderStep({ image: 'list-setters' }, HEAD + body, {
      'db/Kptfile': kptfile({ image: 'gcr.io/kpt-fn/apply-setters:v0.2', configPath: 'setters.yaml' }),
      'db/setters.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: s}\ndata: {tag: 1.10, zones: "[b, a]"}\n',
    });
    expect(messages).toEqual([
      'Name: left, Value: (unknown), Type: str, Count: 1',
      'Name: live, Value: on, Type: bool, Count: 1',
      'Name: project, Value: my-app, Type: str, Count: 2',
      'Name: registry, Value: gcr-io, Type: str, Count: 1',
      'Name: right, Value: (unknown), Type: str, Count: 1',
      'Name: share, Value: 0.5, Type: float, Count: 1',
      'Name: tag, Value: 1.10, Type: str, Count: 0',
      'Name: zones, Value: [a, b], Type: array, Count: 0',
    ]);
  });
});
