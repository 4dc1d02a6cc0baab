import { messageOf } from '@veranda/krm';
import { trusting } from '@veranda/store';
import { unreachable } from './failures';

const TIMEOUT_SECONDS = 60;
const MOST_BYTES = 64 * 2 ** 20;

export interface Question {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | undefined;
  readonly ca?: string | undefined;
}

export interface Answer {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

/** One request and its whole answer, whatever the status. A redirect is an answer like any other. */
export async function exchange(url: URL, { ca, ...question }: Question): Promise<Answer> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  try {
    const dispatcher = ca && url.protocol === 'https:' ? { dispatcher: await trusting(url, ca) } : {};
    const response = await fetch(url, { ...question, ...dispatcher, redirect: 'manual', signal } as RequestInit);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error('', { cause: 'its answer is too large' });
      chunks.push(chunk);
    }
    return { status: response.status, headers: response.headers, text: Buffer.concat(chunks).toString() };
  } catch (error) {
    if (signal.aborted) throw unreachable(url.host, `no answer within ${TIMEOUT_SECONDS} s`);
    // The error's own message may quote a header, and so the token. Its cause is about the network.
    throw unreachable(url.host, messageOf((error as Error).cause ?? 'the token or the address is malformed'));
  }
}

export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The reason that a host gives in an answer. Each has its own members for it. */
export function reasonIn(text: string): string {
  const { message, error, error_description, errors } = (jsonOf(text) ?? {}) as Record<string, unknown>;
  const parts = [message, error_description ?? error, errors].flat().filter(Boolean);
  return parts
    .map((part) => (typeof part === 'string' ? part : ((part as { message?: string }).message ?? JSON.stringify(part))))
    .join(': ');
}
