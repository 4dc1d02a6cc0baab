import { createHmac } from 'node:crypto';
import { VerandaError } from '@veranda/krm';
import { readSecretFile } from '@veranda/store';
import type { Channel } from '@veranda/workflow';
import picomatch from 'picomatch';
import { secureUrl } from '../sign-in/settings';
import { FORMATS } from './formats';
import type { ChannelSettings } from './settings';

const TIMEOUT_MS = 10_000;

/** Its files are read now, so that a mistake stops the start, and again for each message, so that they can be rotated. */
export async function openChannel(settings: ChannelSettings, publicUrl: URL | undefined): Promise<Channel> {
  const { name, format, events, repositories, labels, urlFile, secretFile } = settings;
  const readEnds = async (): Promise<{ url: string; secret: string | undefined }> => {
    const url = urlFile ? await readSecretFile(urlFile) : settings.url;
    if (!url || !secureUrl.safeParse(url).success)
      throw new VerandaError('invalid', 'bad-config', `${urlFile} must hold one https:// address.`);
    return { url, secret: secretFile && (await readSecretFile(secretFile)) };
  };
  await readEnds();
  const isOfRepository = repositories ? picomatch(repositories, { nonegate: true }) : (): boolean => true;
  return {
    name,
    events,
    takes: (repository, own) =>
      isOfRepository(repository) &&
      Object.entries(labels).every(([key, values]) => [values].flat().some((it) => own[key] === it)),
    async send(notification): Promise<void> {
      const { url, secret } = await readEnds();
      const body = JSON.stringify(
        FORMATS[format](notification, publicUrl && new URL(notification.path, publicUrl).href),
      );
      const headers = { 'Content-Type': 'application/json', ...(secret && signatureOf(secret, body)) };
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      })
        // Its own words may quote the address.
        .catch((error) => Promise.reject(new Error(`It could not be reached (${error.cause?.code ?? error.name}).`)));
      await response.body?.cancel();
      if (!response.ok) throw new Error(`It answered ${response.status}.`);
    },
  };
}

/** The time is signed too, so that a receiver can refuse a replay. */
function signatureOf(secret: string, body: string): Record<string, string> {
  const time = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', secret).update(`${time}.${body}`).digest('hex');
  return { 'Veranda-Timestamp': time, 'Veranda-Signature': `sha256=${signature}` };
}
