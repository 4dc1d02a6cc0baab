import { withTexts } from '@veranda/krm';
import type { Actor, Clock, ControlRepository } from '@veranda/store';
import { type Revision, readRecord, recordedActor, recordText } from '@veranda/workflow';
import { z } from 'zod';

const storedAcknowledgements = z.array(z.object({ version: z.string(), by: recordedActor, at: z.string() }));

/** A record that someone saw where Porch's result differs from Veranda's, in one version of a proposal. */
export type Acknowledgement = z.infer<typeof storedAcknowledgements>[number];

const pathOf = ({ id }: Revision): string => `acknowledgements/${id}.json`;

/** A file for each revision, on the records branch of the control repository. */
export class Acknowledgements {
  constructor(
    private readonly records: ControlRepository,
    private readonly clock: Clock,
  ) {}

  async of(revision: Revision): Promise<Acknowledgement[]> {
    const all = readRecord(storedAcknowledgements, (await this.records.read()).get(pathOf(revision))) ?? [];
    return all.filter(({ version }) => version === revision.stored.version);
  }

  async add(revision: Revision, by: Actor): Promise<void> {
    const added = { version: revision.stored.version, by, at: new Date(this.clock.now()).toISOString() };
    await this.records.update(by, `Acknowledge Porch's result for ${revision.id}`, (files) => {
      const earlier = readRecord(storedAcknowledgements, files.get(pathOf(revision))) ?? [];
      return withTexts(files, [[pathOf(revision), recordText([...earlier, added])]]);
    });
  }
}
