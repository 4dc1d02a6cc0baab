import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { VerandaError } from '@veranda/krm';
import { z } from 'zod';

const address = z.string().nullish();
/** GitHub and Gitea name the first two, GitLab the others. */
const addresses = z
  .object({ clone_url: address, ssh_url: address, git_http_url: address, git_ssh_url: address })
  .nullish();
/** GitLab's events for merge requests and pipelines name the project instead. */
const notice = z.object({ repository: addresses, project: addresses });

/** The addresses of the repository that a host's notice is about. Nothing is parsed until its proof holds. */
export function addressesIn(headers: IncomingHttpHeaders, body: Buffer, secret: string): string[] {
  const isForm = headers['content-type']?.startsWith('application/x-www-form-urlencoded');
  const payload = (isForm && new URLSearchParams(body.toString()).get('payload')) || body;
  // Of a form, GitHub signs the whole and Gitea the payload.
  if (!isProven(headers, [body, payload], secret)) {
    const message = "The signature is missing or wrong. Give the webhook the secret in Veranda's `webhook.secretFile`.";
    throw new VerandaError('forbidden', 'bad-signature', message);
  }
  try {
    const { repository, project } = notice.parse(JSON.parse(payload.toString()));
    return Object.values({ ...project, ...repository }).filter((url) => typeof url === 'string');
  } catch {
    throw new VerandaError('invalid', 'bad-request', 'This is not an event of GitHub, Gitea or GitLab.');
  }
}

function isProven(headers: IncomingHttpHeaders, texts: readonly (Buffer | string)[], secret: string): boolean {
  const signatures = [...new Set(texts)].map((text) => createHmac('sha256', secret).update(text).digest('hex'));
  return (
    signatures.some(
      (hex) => matches(headers['x-hub-signature-256'], `sha256=${hex}`) || matches(headers['x-gitea-signature'], hex),
    ) || matches(headers['x-gitlab-token'], secret)
  );
}

/** Digests have one length, so the time taken tells nothing about `expected`. */
function matches(given: string | string[] | undefined, expected: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return typeof given === 'string' && timingSafeEqual(digest(given), digest(expected));
}
