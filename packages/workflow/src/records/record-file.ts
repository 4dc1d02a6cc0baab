import { type PackageFile, textOf } from '@veranda/krm';
import { z } from 'zod';

export const recordedActor = z.object({ name: z.string(), email: z.string() });

export function recordText(record: unknown): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}

/** Undefined for a file that is missing or damaged: one bad record must not hide the others. */
export function readRecord<T>(schema: z.ZodType<T>, file: PackageFile | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(textOf(file) ?? ''));
  } catch {
    return undefined;
  }
}
