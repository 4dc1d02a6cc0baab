import type { Subject } from '@veranda/api';
import { remembered, VerandaError } from '@veranda/krm';
import picomatch from 'picomatch';
import { namesSites, type SiteFlags } from '../basics/filters';
import type { Server } from '../basics/server';
import { packageNamed } from './draft';

export interface SubjectFlags extends SiteFlags {
  readonly in?: readonly string[];
  readonly split?: boolean;
}

const listsOf = remembered((_server: Server) => new Map<string, Subject[]>());

/** The packages and targets that a bulk edit is for. */
export async function subjectsOf(server: Server, flags: SubjectFlags): Promise<Subject[]> {
  const subjects: Subject[] = [];
  for (const pattern of flags.in ?? []) subjects.push(...(await matching(server, pattern, flags.split)));
  if (namesSites(flags)) {
    const { items } = await server.call('GET /fleet', { query: { labels: flags.labels } });
    if (items.length === 0)
      throw new VerandaError('not-found', 'none-chosen', 'No site matches. `veranda get sites` lists them.');
    subjects.push(...items.map((site) => ({ repository: site.repository, package: site.package })));
  }
  if (subjects.length > 0) return [...new Map(subjects.map((it) => [JSON.stringify(it), it])).values()];
  throw new VerandaError('invalid', 'none-chosen', 'Say where, with --in, --labels or --all-sites.');
}

export async function subjectNamed(server: Server, name: string): Promise<Subject> {
  const [found, another] = await matching(server, name);
  if (found && !another) return found;
  throw new VerandaError('invalid', 'none-chosen', `${name} names several packages or targets. Name one.`);
}

/**
 * `REPOSITORY` is all of its packages. After a slash comes the name of a package or a target, or a glob. With
 * `splits`, the package `.` stands for its targets.
 */
async function matching(server: Server, text: string, splits = false): Promise<Subject[]> {
  const { repository, package: pattern } = packageNamed(text);
  const lists = listsOf(server);
  const all = lists.get(repository) ?? (await listIn(server, repository));
  lists.set(repository, all);
  const isMatch = picomatch(pattern, { dot: true });
  const isNamed = (name: string): boolean => name === pattern || (name !== '.' && isMatch(name));
  const packages = new Set(
    all.filter((it) => !it.target && (!text.includes('/') || isNamed(it.package))).map((it) => it.package),
  );
  const found = all.filter(({ package: name, target }) =>
    packages.has(name) ? (target !== undefined) === (splits && name === '.') : target !== undefined && isNamed(target),
  );
  if (found.length > 0) return found;
  const message = `No package or target matches ${text}. \`veranda get packages\` and \`veranda get targets\` list them.`;
  throw new VerandaError('not-found', 'none-chosen', message);
}

async function listIn(server: Server, repository: string): Promise<Subject[]> {
  const targets = await server.all('GET /repositories/:name/targets', { params: { name: repository } });
  const packages = await server.all('GET /packages', { query: { repository } });
  return [
    ...packages.items.filter(({ head }) => head.latest).map((it) => ({ repository, package: it.package })),
    ...targets.items.map((it) => ({
      repository,
      package: it.package,
      target: it.name,
      site: { cluster: it.cluster, environment: it.environment },
    })),
  ];
}
