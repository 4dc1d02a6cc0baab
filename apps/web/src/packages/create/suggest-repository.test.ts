import { expect, it } from 'vitest';
import { suggestRepository } from './suggest-repository';

const broken = { name: 'broken', deployment: true, state: 'failing', role: 'admin', demo: false };
const sites = { name: 'sites', deployment: true, state: 'ready', role: 'admin', demo: false };
const blueprints = { name: 'blueprints', deployment: false, state: 'ready', role: 'admin', demo: false };

it('puts a new package among the blueprints', () => {
  expect(suggestRepository([sites, blueprints])).toBe('blueprints');
});

it('puts a clone in a working deployment repository', () => {
  expect(suggestRepository([blueprints, broken, sites], 'catalog')).toBe('sites');
});

it('puts a clone beside its upstream only if there is nowhere else', () => {
  expect(suggestRepository([sites, blueprints], 'sites')).toBe('blueprints');
  expect(suggestRepository([sites], 'sites')).toBe('sites');
});

it('passes over a repository in which the user may not create anything', () => {
  expect(suggestRepository([{ ...blueprints, role: 'viewer' }, sites])).toBe('sites');
});

it("keeps the demo's packages and real ones apart", () => {
  const demo = [sites, blueprints].map((it) => ({ ...it, name: `demo-${it.name}`, demo: true }));
  expect(suggestRepository([...demo, sites, blueprints])).toBe('blueprints');
  expect(suggestRepository([...demo, sites, blueprints], 'blueprints')).toBe('sites');
  expect(suggestRepository([sites, blueprints, ...demo], 'demo-blueprints')).toBe('demo-sites');
});
