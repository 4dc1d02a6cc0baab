import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { filesFromTexts, groupBy, stringifyYaml, textsOf } from '@veranda/krm';
import { readFolder } from '@veranda/store/folder';
import { Checkout, scratchFolderWith } from '@veranda/testing';
import type { Deployed } from './ledger';
import type { Texts } from './package-texts';

export interface DraftCommit {
  readonly branch: string;
  /** By path from the git root. */
  readonly files: Record<string, string | null>;
}

/** Someone who uses only git and kustomize on the sites' repository, and so also sees what it really deploys. */
export class Colleague {
  readonly #checkout: Checkout;

  constructor(private readonly remote: string) {
    this.#checkout = new Checkout(remote);
  }

  /** Returns the branch's commit. */
  pull(): string {
    this.#checkout.git('fetch', '--quiet', '--no-tags', 'origin', 'main');
    this.#checkout.git('checkout', '--quiet', '--force', '-B', 'main', 'FETCH_HEAD');
    return this.#checkout.git('rev-parse', 'HEAD');
  }

  /** As last pulled. Undefined if the site is not on the branch. */
  textsOf(site: string): Texts | undefined {
    const folder = join(this.#checkout.folder, site);
    return existsSync(folder) ? textsOf(readFolder(folder)) : undefined;
  }

  push(files: Record<string, string | null>): string {
    const commit = this.#checkout.commit(files);
    this.#checkout.push();
    return commit;
  }

  /** Replaces a commit and all after it by one, which has their files but for these changes. */
  purge(commit: string, files: Record<string, string | null>): void {
    this.#checkout.git('reset', '--quiet', '--soft', `${commit}^`);
    this.#checkout.commit(files, 'Purge');
    this.#checkout.push('--force');
  }

  holds(commit: string): boolean {
    return this.#checkout.git('merge-base', commit, 'HEAD') === commit;
  }

  /** In one process, since a checkout of each draft would take longer than all else. */
  pushToDrafts(commits: readonly DraftCommit[]): void {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const commands = commits.flatMap(({ branch, files }) => [
      `commit refs/heads/${branch}\ncommitter Colleague <colleague@example.com> now\n${data(`Edit ${branch} by hand`)}`,
      `from refs/heads/${branch}^0\n`,
      ...Object.entries(files).map(([path, text]) =>
        text === null ? `D ${path}\n` : `M 644 inline ${path}\n${data(text)}`,
      ),
    ]);
    execFileSync('git', ['fast-import', '--quiet', '--date-format=now'], {
      cwd: this.remote,
      input: commands.join(''),
    });
  }

  /** What a GitOps tool would apply from each site's folder, as last pulled. */
  deployed(sites: readonly string[]): Map<string, Deployed> {
    const all = sites.map((site) => [site, this.textsOf(site) ?? {}] as const);
    const built = this.#build(all.flatMap(([site, texts]) => ('kustomization.yaml' in texts ? [site] : [])));
    const plain = (texts: Texts): string[] =>
      Object.entries(texts).flatMap(([path, text]) =>
        path.endsWith('.yaml') && !text.includes('local-config') ? [text] : [],
      );
    return new Map(
      all.map(([site, texts]) => {
        const upstream = Number(/^upstreamLock:.*?ref: \w+\/v(\d+)/ms.exec(texts.Kptfile ?? '')?.[1]);
        return [site, { upstream, output: (built.get(site) ?? plain(texts)).join('---\n') }];
      }),
    );
  }

  /** One run of kustomize for all, with each site in a namespace of its name. */
  #build(sites: readonly string[]): Map<string, string[]> {
    if (sites.length === 0) return new Map();
    const overlays = sites.map((site) => {
      const resources = [join('../..', relative(join(this.#checkout.folder, '..'), this.#checkout.folder), site)];
      return [`${site}/kustomization.yaml`, stringifyYaml({ namespace: site, resources })];
    });
    const top = { ...Object.fromEntries(overlays), 'kustomization.yaml': stringifyYaml({ resources: [...sites] }) };
    const output = execFileSync('kustomize', ['build', scratchFolderWith(filesFromTexts(top))], { encoding: 'utf8' });
    return groupBy(output.split(/^---\n/m), (text) => /^ {2}namespace: (.*)$/m.exec(text)?.[1] ?? '');
  }
}
