import { hasCode, VerandaError } from '@veranda/krm';
import { z } from 'zod';
import type { ChartAddress } from '../chart';
import { isExactVersion, pickVersion } from '../versions';
import { sha256 } from './chart-cache';
import { badAnswer, badDigest, type Get, type Offer } from './source';

const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const CHART_LAYERS = ['application/vnd.cncf.helm.chart.content.v1.tar+gzip', 'application/tar+gzip'];
const MOST_PAGES = 100;
const ADDRESS = /^oci:\/\/([\w.-]+(?::\d+)?|\[[0-9a-f:]+\](?::\d+)?)((?:\/\w[\w.-]*)+)$/i;

const manifestSchema = z.object({
  layers: z.array(z.object({ mediaType: z.string(), digest: z.string().regex(/^sha256:[0-9a-f]{64}$/) })),
});
const tagsSchema = z.object({ tags: z.array(z.string()).nullish() });
const tokenSchema = z.object({ token: z.string().optional(), access_token: z.string().optional() });

/** The web address of a chart in a registry, without the `/v2` of its API: what a credential's address is held against. */
export function registryUrl({ repo, name, isInsecure }: ChartAddress): URL {
  const address = `${repo.replace(/\/+$/, '')}/${name}`;
  const [, host, path] = ADDRESS.exec(address) ?? [];
  if (!host)
    throw new VerandaError(
      'invalid',
      'bad-chart-address',
      `${address} is no address of a chart. Write it like oci://ghcr.io/acme/charts/web.`,
    );
  return new URL(`${isInsecure ? 'http' : 'https'}://${host === 'docker.io' ? 'registry-1.docker.io' : host}${path}`);
}

/** An OCI registry, by the distribution specification. `login` is the header that a credential gives. */
export async function offerInRegistry(address: ChartAddress, get: Get, login: string | undefined): Promise<Offer> {
  const { origin, pathname, host } = registryUrl(address);
  const api = `${origin}/v2${pathname}`;
  const label = `The chart oci://${host}${pathname}`;
  const read = <T>(schema: z.ZodType<T>, { bytes }: { bytes: Buffer }, what: string): T => {
    try {
      return schema.parse(JSON.parse(bytes.toString()));
    } catch {
      throw badAnswer(host, what);
    }
  };

  let authorization = login;
  const ask = async (url: string): ReturnType<Get> => {
    const send = (): ReturnType<Get> =>
      get(url, { Accept: MANIFEST, ...(authorization && { Authorization: authorization }) });
    try {
      return await send();
    } catch (error) {
      const realm = hasCode(error, 'download-failed') ? tokenUrlIn(String(error.details.challenge), origin) : undefined;
      if (!realm) throw error;
      const answer = read(tokenSchema, await get(realm, login ? { Authorization: login } : {}), 'a token');
      authorization = `Bearer ${answer.token ?? answer.access_token}`;
      return send();
    }
  };

  // A tag cannot hold `+`, so Helm writes `_`.
  const listVersions = async (): Promise<string[]> => {
    const tags: string[] = [];
    for (let page = 0, next: string | undefined = `${api}/tags/list`; next && page < MOST_PAGES; page++) {
      const answer = await ask(next);
      tags.push(...(read(tagsSchema, answer, 'a list of tags').tags ?? []));
      const query: string | undefined = /<[^>?]*(\?[^>]*)>;\s*rel="?next/.exec(answer.headers.get('Link') ?? '')?.[1];
      next = query && `${api}/tags/list${query}`;
    }
    return tags.map((tag) => tag.replace(/^(v?\d+\.\d+\.\d+[^_]*)_/, '$1+'));
  };
  const { version, digest } = address;
  const tag =
    digest ??
    (isExactVersion(version) || version === 'latest'
      ? version
      : await pickVersion(await listVersions(), version, label));
  const manifest = await ask(`${api}/manifests/${encodeURIComponent(tag.replaceAll('+', '_')).replace('%3A', ':')}`);
  if (digest && digest !== `sha256:${sha256(manifest.bytes)}`) throw badDigest(address);
  const { layers } = read(manifestSchema, manifest, 'a manifest');
  const layer = layers.find(({ mediaType }) => CHART_LAYERS.includes(mediaType));
  if (!layer) throw new VerandaError('invalid', 'no-such-chart', `${label} at ${tag} is no Helm chart.`);
  return {
    digest: layer.digest.slice('sha256:'.length),
    archive: async () => (await ask(`${api}/blobs/${layer.digest}`)).bytes,
  };
}

/** Where a registry's challenge says to get a token. A login never goes from HTTPS to plain HTTP. */
function tokenUrlIn(challenge: string, origin: string): string | undefined {
  const { realm = '', ...query } = Object.fromEntries(
    [...challenge.matchAll(/\b(realm|service|scope)="([^"]*)"/g)].map(([, key, value]) => [key, value]),
  );
  if (!/^Bearer /i.test(challenge) || !URL.canParse(realm)) return undefined;
  const url = new URL(realm);
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, String(value));
  return ['https:', new URL(origin).protocol].includes(url.protocol) ? url.href : undefined;
}
