import { expect, it } from 'vitest';
import { findBuiltIn } from '../functions/registry';
import { tagIsBefore } from '../toolkit/tags';
import { builtInTag, resolveImage } from './images';

const DIGEST = `@sha256:${'a'.repeat(64)}`;

it.each([
  ['gatekeeper', undefined, 'ghcr.io/kptdev/krm-functions-catalog/gatekeeper:latest'],
  ['localhost:5000/fn', undefined, 'localhost:5000/fn:latest'],
  [`example.com/fn${DIGEST}`, undefined, `example.com/fn${DIGEST}`],
  [`example.com/fn:v1${DIGEST}`, undefined, `example.com/fn:v1${DIGEST}`],
  [`example.com/fn:v1${DIGEST}`, 'v2', 'example.com/fn:v2'],
  ['example.com/fn', '>=1 <2', undefined],
  ['example.com/fn', '1.x', undefined],
])('resolves %s with the tag %s', (image, tag, reference) => {
  expect(resolveImage(image, tag).reference).toBe(reference);
});

it.each([
  ['apply-setters', 'apply-setters'],
  ['gcr.io/kpt-fn/apply-setters:v0.1', 'apply-setters'],
  [`ghcr.io/kptdev/krm-functions-catalog/apply-setters${DIGEST}`, 'apply-setters'],
  ['builtins/gen-pkg-context', 'gen-pkg-context'],
  ['example.com/kpt-fn/apply-setters', undefined],
  ['gcr.io/kpt-fn/contrib/apply-setters', undefined],
])('finds for %s the built-in %s', (image, name) => {
  expect(findBuiltIn(resolveImage(image))?.name).toBe(name);
});

it.each([
  ['v0.1', true],
  ['v0.1.9', true],
  ['~0.1', true],
  ['>=0.1 <0.2', true],
  ['>=0.1', false],
  ['v0.2', false],
  ['v0.2.0', false],
  ['v0.10', false],
  ['v0', false],
  ['unstable', false],
])('says of the tag %s that it is before 0.2.0: %s', (tag, before) => {
  expect(tagIsBefore(builtInTag(resolveImage('apply-setters', tag)), '0.2.0')).toBe(before);
});
