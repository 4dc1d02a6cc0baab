import { describe, expect, it } from 'vitest';
import { filesFromTexts, textsOf } from '../files';
import { parseYaml } from '../yaml';
import { upstreamIdentityOf, withIdentityMarks } from './identity-marks';

const marked = (text: string) => textsOf(withIdentityMarks(filesFromTexts({ 'a.yaml': text })))['a.yaml']!;
const SERVICE = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  namespace: shop\n';
const MARKED = `apiVersion: v1
kind: Service
metadata: # kpt-merge: shop/web
  name: web
  namespace: shop
  annotations:
    internal.kpt.dev/upstream-identifier: '|Service|shop|web'
`;

describe('identity marks', () => {
  it('are written as kpt writes them, with the line ends of the file', () => {
    expect(marked(SERVICE)).toBe(MARKED);
    expect(marked(SERVICE.replaceAll('\n', '\r\n'))).toBe(MARKED.replaceAll('\n', '\r\n'));
  });

  it("move the user's comment to the line above", () => {
    expect(marked(SERVICE.replace('metadata:', 'metadata: # ours'))).toBe(
      MARKED.replace('metadata:', '# ours\nmetadata:'),
    );
  });

  it('stay as they are through a rename and another clone', () => {
    const renamed = MARKED.replace('name: web', 'name: shopfront');
    expect(marked(renamed)).toBe(renamed);
  });

  it('give the old identity by either the comment or the annotation', () => {
    const renamed = MARKED.replace('name: web', 'name: shopfront');
    for (const text of [renamed.replace(/ # kpt-merge.*/, ''), renamed.replace(/ {2}annotations:.*/s, '')]) {
      expect(upstreamIdentityOf(parseYaml(text).parts[0]!.document)).toMatchObject({ namespace: 'shop', name: 'web' });
    }
  });
});
