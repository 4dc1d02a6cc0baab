import type { AnswerOf, StageRule } from '@veranda/api';

/** A stage as it is being edited. */
export interface Row extends StageRule {
  readonly key: number;
}

let keys = 0;

export function rowOf(rule: StageRule): Row {
  return { ...rule, key: keys++ };
}

export function ruleOf({ key: _key, ...rule }: Row): StageRule {
  return { ...rule, name: rule.name.trim(), soakSeconds: rule.gate === 'healthy' ? rule.soakSeconds : undefined };
}

/** One stage for each environment if there are several. Otherwise canaries, by their label or as a share, and the rest. */
export function suggestedRows(
  count: number,
  { labels, environments, rest }: AnswerOf<'POST /rollouts/plan'>,
  soakSeconds: number,
): Row[] {
  const canaries = labels.find((label) => label.endsWith('=canary') || label === 'canary=true');
  const rings = [
    ...(count > 1 ? [{ name: 'canary', ...(canaries ? { labels: canaries } : { percent: 10 }) }] : []),
    ...(count >= 10 ? [{ name: 'half', percent: 50 }] : []),
    { name: count > 1 ? 'rest' : 'all' },
  ];
  const stages = environments.length > 1 ? environments.map((name) => ({ name, environments: [name] })) : rings;
  const gate = rest.every(({ unknownHealth }) => unknownHealth) ? 'manual' : 'healthy';
  return stages.map((stage) => rowOf({ ...stage, gate, soakSeconds }));
}

export function faultIn(rows: readonly Row[]): string | undefined {
  const names = rows.map(({ name }) => name.trim());
  if (names.includes('')) return 'Name each stage.';
  return new Set(names).size < names.length ? 'Give each stage a name of its own.' : undefined;
}
