import { asWritten, listAt, mapAt, parseYamlOnce, stringAt } from '@veranda/krm';
import type { ChartAddress } from '../chart';
import { pickVersion } from '../versions';
import { badAnswer, type Get, type Offer } from './source';

export interface IndexEntry {
  readonly version: string;
  readonly url: string;
  readonly digest: string | undefined;
}

/** A chart repository: an index.yaml that names an archive for each version. */
export async function offerInRepository(
  { repo, name, version }: ChartAddress,
  get: Get,
  entriesAt: (indexUrl: string) => Promise<IndexEntry[] | undefined>,
): Promise<Offer> {
  const base = `${repo.replace(/\/+$/, '')}/`;
  const entries = await entriesAt(`${base}index.yaml`);
  if (!entries) throw badAnswer(repo, 'the index of a chart repository');
  const chosen = await pickVersion(
    entries.map((entry) => entry.version),
    version,
    `The chart ${name} of ${repo}`,
  );
  const { url, digest } = entries.find((entry) => entry.version === chosen) as IndexEntry;
  const address = URL.canParse(url, base) ? new URL(url, base) : undefined;
  if (!address || !['https:', new URL(base).protocol].includes(address.protocol)) {
    throw badAnswer(repo, `a web address for ${name} ${chosen}`);
  }
  return { digest, archive: async () => (await get(address.href)).bytes };
}

/** The index of a large repository has millions of lines, so only the chart's own are parsed. Undefined if it is no index. */
export function entriesInIndex(index: string, chart: string): IndexEntry[] | undefined {
  const lines = index.split(/\r?\n/);
  const start = lines.indexOf(`  ${chart}:`);
  const end = lines.findIndex((line, at) => at > start && /^(\S| {2}[^\s#-])/.test(line));
  const text = start < 0 ? index : `entries:\n${lines.slice(start, end < 0 ? undefined : end).join('\n')}\n`;
  const root = parseYamlOnce(text).parts.find(({ document }) => document.root)?.document.root;
  const entries = mapAt(root && asWritten(root.node), 'entries');
  if (!entries) return /^entries:/m.test(index) ? [] : undefined;
  return listAt(entries, chart).flatMap((entry) => {
    const [version, url] = [stringAt(entry, 'version'), stringAt(entry, 'urls', 0)];
    return version && url ? { version, url, digest: /[0-9a-f]{64}$/.exec(stringAt(entry, 'digest') ?? '')?.[0] } : [];
  });
}
