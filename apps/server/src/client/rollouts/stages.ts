import type { BodyOf, StageRule } from '@veranda/api';
import { formatProblem, listAt, parseYaml, syntaxProblems, VerandaError } from '@veranda/krm';
import { someOf } from '@veranda/workflow';
import { type Command, Option } from 'commander';
import { collect, parseDuration } from '../basics/command';
import { checkedLabels } from '../basics/filters';
import { readText } from '../basics/read-text';
import type { Server } from '../basics/server';
import { tell } from '../basics/terminal';
import type { Chosen } from '../reviews/choose';

export interface StageFlags {
  readonly stage?: readonly string[];
  readonly stages?: string;
  readonly file?: string;
  readonly gate: StageRule['gate'];
  readonly soak?: number;
  readonly deadline?: number;
  readonly tolerance?: string;
}

export type Stage = BodyOf<'POST /rollouts'>['stages'][number];

const GATE_FLAGS = ['stage', 'gate', 'soak', 'deadline', 'tolerance'];

export function withStageOptions(command: Command): Command {
  return command
    .option(
      '--stage <name[:takes]>',
      'the next stage; it takes 10%, ring=canary or staging, and else the rest',
      collect,
    )
    .addOption(new Option('--gate <gate>', 'what follows each').choices(['manual', 'healthy']).default('manual'))
    .option('--soak <time>', 'how long each must stay healthy', parseDuration)
    .option('--deadline <time>', 'how long each has to become healthy (default: 1h)', parseDuration)
    .option('--tolerance <sites>', 'how many of each may fail, as 2 or 5% (default: 0)')
    .addOption(new Option('--stages <name>', 'stages that were saved under this name').conflicts(GATE_FLAGS))
    .addOption(new Option('-f, --file <file>', 'YAML with a list of `stages`').conflicts([...GATE_FLAGS, 'stages']));
}

/** Sorts the proposals into stages. Each must find one. */
export async function stagesFor(server: Server, chosen: readonly Chosen[], flags: StageFlags): Promise<Stage[]> {
  const rules = await rulesOf(server, flags);
  const plan = await server.call('POST /rollouts/plan', {
    body: { revisions: chosen.map(({ id }) => id), stages: rules },
  });
  const offered = `They have the labels ${someOf(plan.labels, 20) || 'none'}, and the environments ${someOf(plan.environments, 20) || 'none'}.`;
  if (plan.rest.length > 0) {
    const message = `No stage takes ${someOf(plan.rest.map(({ name }) => name))}. Add one for the rest. ${offered}`;
    throw new VerandaError('invalid', 'bad-stages', message);
  }
  const versions = new Map(chosen.map(({ id, version }) => [id, version]));
  return rules.flatMap(({ labels: _labels, environments: _environments, percent: _percent, ...gate }, at) => {
    const revisions = (plan.stages[at] ?? []).map(({ id }) => ({ id, version: versions.get(id) ?? '' }));
    const unknown = gate.gate === 'healthy' ? (plan.stages[at] ?? []).filter((it) => it.unknownHealth) : [];
    if (unknown[0]) {
      const names = someOf(unknown.map(({ name }) => name));
      tell(
        `The stage ${gate.name} would wait in vain for the health of ${names}. ${unknown[0].unknownHealth} Fix that, or use a manual gate.`,
      );
    }
    if (revisions.length > 0) return { ...gate, revisions };
    // A slip in a canary's label would send the change everywhere at once. Stages for reuse may well have no taker.
    if (flags.stage)
      throw new VerandaError('invalid', 'bad-stages', `The stage ${gate.name} takes no proposal. ${offered}`);
    tell(`The stage ${gate.name} takes no proposal, and is left out.`);
    return [];
  });
}

async function rulesOf(server: Server, flags: StageFlags): Promise<StageRule[]> {
  if (flags.stage) return flags.stage.map((text) => ruleIn(text, flags));
  if (flags.file !== undefined) {
    const yaml = parseYaml(await readText(flags.file));
    const problems = syntaxProblems(flags.file, yaml);
    if (problems.length > 0) throw new VerandaError('invalid', 'bad-stages', problems.map(formatProblem).join('\n'));
    // The server checks their shape.
    const rules = yaml.parts.flatMap(({ document }) => listAt(document.value, 'stages')) as unknown as StageRule[];
    if (rules.length > 0) return rules;
    throw new VerandaError('invalid', 'bad-stages', `${flags.file} has no list \`stages\`.`);
  }
  const { items } = await server.call('GET /stage-plans');
  const saved = items.find(({ name }) => name === flags.stages);
  if (saved) return saved.stages;
  const names = items.map(({ name }) => name).join(', ') || 'none is saved';
  throw new VerandaError(
    'invalid',
    'bad-stages',
    `Give each stage with --stage, a file with -f, or saved ones with --stages (${names}).`,
  );
}

function ruleIn(text: string, { gate, soak, deadline, tolerance }: StageFlags): StageRule {
  const [, name = '', takes] = /^([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  if (soak !== undefined && gate === 'manual')
    throw new VerandaError('invalid', 'bad-stages', 'Only a gate of health has a soak. Add --gate healthy.');
  const rule = {
    name,
    gate,
    soakSeconds: soak,
    deadlineSeconds: deadline,
    tolerance: tolerance !== undefined && /^\d+$/.test(tolerance) ? Number(tolerance) : tolerance,
  };
  if (takes === undefined) return rule;
  if (/^[\d.]+%$/.test(takes)) return { ...rule, percent: Number.parseFloat(takes) };
  return takes.includes('=') ? { ...rule, labels: checkedLabels(takes) } : { ...rule, environments: takes.split(',') };
}
