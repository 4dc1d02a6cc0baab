import { expect } from 'vitest';

/** Matches a `Refusal`, as in `rejects.toMatchObject(refusal(409, 'blocked'))`. */
export function refusal(status: number, code: string, detail = ''): object {
  return { problem: { status, code, detail: expect.stringContaining(detail) } };
}
