import { messageOf, VerandaError } from '@veranda/krm';
import { checkHost, type FetchRules } from './policy';
import { trusting } from './trusting';

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface WebRequest {
  /** Sent to the address's own origin, and not to one that it redirects to. */
  readonly headers?: Readonly<Record<string, string>>;
  /** A certificate authority to trust at that origin, in PEM format. */
  readonly ca?: string | undefined;
}

/** Fetches one file. Every hop is checked before it is asked, and a transfer that makes progress is never cut. */
export async function download(
  address: string,
  settings: FetchRules,
  closing: AbortSignal,
  request: WebRequest = {},
): Promise<{ bytes: Buffer; headers: Headers }> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), settings.timeoutSeconds * 1000);
  try {
    const response = await follow(new URL(address), settings, AbortSignal.any([silence.signal, closing]), request);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      timer.refresh();
      chunks.push(chunk);
      size += chunk.length;
      if (size > settings.maxFileMegabytes * 2 ** 20) {
        const message = `The file is over ${settings.maxFileMegabytes} MB. An operator can raise \`kustomize.maxFileMegabytes\`.`;
        throw new VerandaError('too-large', 'file-too-large', message);
      }
    }
    return { bytes: Buffer.concat(chunks), headers: response.headers };
  } catch (error) {
    if (error instanceof VerandaError) throw error;
    throw silence.signal.aborted
      ? failure(
          `The host was silent for ${settings.timeoutSeconds} s. Try again, or raise \`kustomize.timeoutSeconds\`.`,
        )
      : failure(`The file could not be fetched (${messageOf((error as Error).cause ?? error)}). Check the address.`);
  } finally {
    clearTimeout(timer);
  }
}

async function follow(
  first: URL,
  settings: FetchRules,
  signal: AbortSignal,
  { headers, ca }: WebRequest,
): Promise<Response> {
  let url = first;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    if (url.username || url.password) throw failure('The address holds a user name or a password. Remove it.');
    checkHost(settings, url.hostname);
    const own = url.origin === first.origin && { headers, ...(ca && { dispatcher: await trusting(url, ca) }) };
    const response = await fetch(url, { redirect: 'manual', signal, ...own } as RequestInit);
    if (response.ok) return response;
    await response.body?.cancel();
    const location = REDIRECTS.includes(response.status) ? response.headers.get('Location') : null;
    if (location === null) {
      const details = { answered: response.status, challenge: own ? response.headers.get('WWW-Authenticate') : null };
      throw failure(`${url.host} answered with status ${response.status}. Check the address.`, details);
    }
    const next = new URL(location, url);
    if (next.protocol !== 'https:' && next.protocol !== url.protocol) {
      throw failure(`${url.host} redirects to an address that is not HTTPS. Name the file's own address.`);
    }
    url = next;
  }
  throw failure(`The address redirects more than ${MOST_REDIRECTS} times. Name the file's own address.`);
}

function failure(message: string, details?: Record<string, unknown>): VerandaError {
  return new VerandaError('unreachable', 'download-failed', message, details);
}
