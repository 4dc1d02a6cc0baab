import { expect, it } from 'vitest';
import { assignStages } from './assign-stages';
import type { StageRule } from './stage-plans';

const site = (name: string, labels = {}, ...environments: string[]) => ({ id: name, name, labels, environments });

function assigned(sites: ReturnType<typeof site>[], ...rules: Partial<StageRule>[]): string[] {
  const { stages, rest } = assignStages(
    sites,
    rules.map((rule) => ({ name: '', gate: 'manual', ...rule })),
  );
  return [...stages, rest].map((some) => some.map(({ name }) => name).join(''));
}

it('gives each site to the first stage whose labels it has', () => {
  const sites = [site('a', { ring: 'canary', in: 'eu' }), site('b', { in: 'eu' }), site('c', { in: 'us' }), site('d')];
  expect(assigned(sites, { labels: 'ring=canary' }, { labels: 'in=eu,in=us' })).toEqual(['a', 'bc', 'd']);
});

it('counts a percentage from the start, and rounds it up', () => {
  const sites = [...'abcdefghij'].map((name) => site(name));
  expect(assigned(sites, { percent: 1 }, { percent: 50 }, { percent: 30 }, {})).toEqual(['a', 'bcde', '', 'fghij', '']);
});

it('holds a change that reaches several environments until the last of them', () => {
  const sites = [site('a', {}, 'dev'), site('b', {}, 'dev', 'prod'), site('c', {}, 'dev', '')];
  expect(assigned(sites, { environments: ['dev'] }, { environments: ['prod'] })).toEqual(['a', 'b', 'c']);
});
