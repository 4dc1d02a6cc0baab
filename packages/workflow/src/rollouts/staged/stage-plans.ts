import { type Files, VerandaError, withTexts } from '@veranda/krm';
import type { Actor, ControlRepository } from '@veranda/store';
import { z } from 'zod';
import { parseSelector } from '../../basics/label-selector';
import { natural } from '../../basics/words';
import { readRecord, recordText } from '../../records/record-file';
import { refuseDoubleNames } from './approve-in-stages';

const rule = z.object({
  name: z.string(),
  /** As `region=eu,region=us,tier=edge`. */
  labels: z.string().optional(),
  environments: z.array(z.string()).optional(),
  /** Of all the sites that it matches, with those that earlier stages have taken. */
  percent: z.number().optional(),
  gate: z.enum(['manual', 'healthy']),
  soakSeconds: z.int().optional(),
  tolerance: z.union([z.int(), z.string()]).optional(),
  deadlineSeconds: z.int().optional(),
});

const plan = z.object({ name: z.string(), stages: z.array(rule) });

/** Which sites a stage takes, and its gate. */
export type StageRule = z.infer<typeof rule>;
export type StagePlan = z.infer<typeof plan>;

const FOLDER = 'stage-plans/';
const MOST_PLANS = 200;

const pathOf = (name: string): string => `${FOLDER}${name}.json`;

export function readStagePlans(files: Files): StagePlan[] {
  return [...files]
    .flatMap(([path, file]) => (path.startsWith(FOLDER) && readRecord(plan, file)) || [])
    .sort((a, b) => natural.compare(a.name, b.name));
}

/** It replaces one of the same name. */
export async function saveStagePlan(records: ControlRepository, saved: StagePlan, actor: Actor): Promise<void> {
  refuseDoubleNames(saved.stages);
  for (const { labels = '' } of saved.stages) parseSelector(labels);
  await records.update(actor, `Save the stages ${saved.name}`, (files) => {
    if (!files.has(pathOf(saved.name)) && readStagePlans(files).length >= MOST_PLANS)
      throw new VerandaError('too-large', 'too-many-plans', `${MOST_PLANS} plans are saved. Delete one first.`);
    return withTexts(files, [[pathOf(saved.name), recordText({ format: 1, ...saved })]]);
  });
}

export async function deleteStagePlan(records: ControlRepository, name: string, actor: Actor): Promise<void> {
  await records.update(actor, `Delete the stages ${name}`, (files) => {
    if (!files.has(pathOf(name)))
      throw new VerandaError('not-found', 'no-such-plan', `No stages are saved as "${name}".`);
    return withTexts(files, [[pathOf(name), null]]);
  });
}
