import { readFile, rename, writeFile } from 'node:fs/promises';
import { VerandaError } from '@veranda/krm';
import { recordText } from '../records/record-file';
import { type Connection, connectionsSchema } from './connection';

// They name contexts of this machine's kubeconfig, so they stay out of the control repository.

export async function readConnections(file: string): Promise<Connection[]> {
  try {
    return connectionsSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw new VerandaError(
      'invalid',
      'bad-config',
      `${file} cannot be read. Delete it, and connect its clusters again.`,
    );
  }
}

export async function writeConnections(file: string, connections: readonly Connection[]): Promise<void> {
  await writeFile(`${file}.new`, recordText(connections));
  await rename(`${file}.new`, file);
}
