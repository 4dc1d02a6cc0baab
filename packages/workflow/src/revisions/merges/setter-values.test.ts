import { expect, it } from 'vitest';
import { setterValuesFor } from '../../merging/setter-values';

const SETTERS = Object.entries({ image: 'web', tag: '1.0' }).map(([name, value]) => ({ name, value }));

it.each([
  ['${tag}', '2.0', { tag: '2.0' }],
  ['${image}:${tag}', 'web:2.0', { tag: '2.0' }],
  ['${image}:${tag}', 'host:5000/web:1.0', { image: 'host:5000/web' }],
  ['hub/${image}:${tag}-slim', 'hub/shop:2.0-slim', { image: 'shop', tag: '2.0' }],
  ['${tag}/${tag}', '10/10', { tag: '10' }],
  ['${tag}/${tag}', '10/11', undefined],
  ['hub/${image}', 'mirror/web', undefined],
])('reads %s in %s', (pattern, text, expected) => {
  const values = setterValuesFor(`# kpt-set: ${pattern}`, SETTERS, text);
  expect(values && Object.fromEntries(values)).toEqual(expected);
});
