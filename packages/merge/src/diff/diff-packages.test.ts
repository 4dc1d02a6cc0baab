import { withIdentityMarks } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { diffPackages, formatSteps } from '..';
import { config, filesOf, type Source } from '../fixtures/merging';

const diff = (before: Source, after: Source) => diffPackages(filesOf(before), filesOf(after));
const summary = (before: Source, after: Source) =>
  diff(before, after).map(({ change, file, resource, path }) => `${change} ${formatSteps(path) || (resource ?? file)}`);
const a = config('a', 'x: "1"', 'z: z');

describe('diffPackages', () => {
  it('is blind to layout, comments and marks', () => {
    const reformatted = "# hi\r\nkind: ConfigMap\r\napiVersion: v1\r\ndata: {z: z, x: '1'}\r\nmetadata: {name: a}\r\n";
    expect(diff(a, reformatted)).toEqual([]);
    expect(diff(a, withIdentityMarks(filesOf(a)))).toEqual([]);
  });

  it('reports a field with its values, its place and a change of type', () => {
    const place = { file: 'a.yaml', line: 6, endLine: 6 };
    expect(diff(a, a.replace('"1"', '1'))).toEqual([
      {
        file: 'a.yaml',
        resource: 'ConfigMap/a',
        path: ['data', 'x'],
        change: 'changed',
        before: '1',
        after: 1,
        typeChanged: true,
        place,
      },
    ]);
  });

  it('reports a move once', () => {
    expect(diff(a, { 'sub/b.yaml': a })).toMatchObject([{ change: 'moved', before: 'a.yaml', after: 'sub/b.yaml' }]);
  });

  it('goes by list keys', () => {
    const [before, after] = [
      'env:\n- {name: a, value: x}\n- {name: b}\n- {name: c}\n',
      'env:\n- {name: b}\n- {name: a, value: z}\n- {name: d}\n',
    ];
    expect(summary(before, after)).toEqual([
      'reordered env',
      'changed env[name=a].value',
      'added env[name=d]',
      'removed env[name=c]',
    ]);
  });

  it('reports other files, empty ones and modes', () => {
    expect(summary({ f: 'a', g: 'a', 'a.yaml': a }, { f: 'b', 'e.yaml': '' })).toEqual([
      'removed ConfigMap/a',
      'added e.yaml',
      'changed f',
      'removed g',
    ]);
    expect(diff({ f: 'a' }, new Map([['f', { content: 'a', mode: 'executable' }]]))).toMatchObject([
      { aspect: 'mode', after: 'executable' },
    ]);
  });
});

it('formats keys that hold dots', () => {
  expect(formatSteps(['ports', { port: 53, protocol: 'UDP' }, 'a.b/c', 'd'])).toBe(
    'ports[port=53,protocol=UDP]["a.b/c"].d',
  );
});
