import { filesFromTexts } from '@veranda/krm';
import { bareRepository, Checkout, git, pushFolder } from '@veranda/testing';
import { AUTHOR, type Harness, startHarness } from '../testing/harness';
import { previewEdit } from '../views/edit-preview';
import type { BulkEdit } from './request';

export function deployment(name = 'web', image = 'nginx:1.9', namespace = 'shop'): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  namespace: ${namespace}
spec:
  replicas: 1 # enough
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: app
          image: ${image}
`;
}

/** The files of a kpt package, from the git root. */
export function kptPackage(name: string, files: Record<string, string>, ...mutators: string[]): Record<string, string> {
  const pipeline =
    mutators.length > 0 ? `pipeline:\n  mutators:\n${mutators.map((it) => `    - ${it}\n`).join('')}` : '';
  const Kptfile = `apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: ${name}\n  annotations:\n    config.kubernetes.io/local-config: "true"\n${pipeline}`;
  return Object.fromEntries(Object.entries({ Kptfile, ...files }).map(([path, text]) => [`${name}/${path}`, text]));
}

/** Without `packages`, it is for all of them. */
type Asked = Partial<BulkEdit>;

/** One repository, `r`, to edit in bulk. */
export class Edited {
  private constructor(
    readonly veranda: Harness,
    readonly url: string,
  ) {}

  static async open(files: Record<string, string>): Promise<Edited> {
    const [veranda, url] = [await startHarness(), bareRepository()];
    pushFolder(url, '', filesFromTexts(files));
    await veranda.register('r', { url });
    return new Edited(veranda, url);
  }

  request(asked: Asked): BulkEdit {
    const names = [...(this.veranda.deps.catalog.find('r')?.packages.keys() ?? [])];
    return { packages: names.map((name) => ({ repository: 'r', package: name })), ...asked };
  }

  groups(asked: Asked): ReturnType<typeof previewEdit> {
    return previewEdit(this.veranda.deps, this.request(asked));
  }

  /** Each group as `members: status: words`. */
  async preview(asked: Asked): Promise<string[]> {
    const { groups } = await this.groups(asked);
    return groups.map(({ members, status, message, notes, settings = [] }) => {
      const names = members.map((it) => it.target ?? it.package).sort();
      return `${names.join(' ')}: ${status}: ${[message, ...settings, ...notes].join(' ')}`;
    });
  }

  async run(asked: Asked, workspace = 'bump'): Promise<string[]> {
    const { items } = await this.veranda.runJob({ action: 'edit', workspace, ...this.request(asked) }, AUTHOR);
    return items.map(({ state, message }) => `${state}: ${message}`);
  }

  /** The lines that a draft removes and adds, as git sees them. */
  lines(name: string, workspace = 'bump'): string[] {
    const branch = name === '.' ? `veranda/${workspace}` : `drafts/${name}/${workspace}`;
    return git(this.url, 'diff', '-U0', '--diff-filter=M', `main...${branch}`)
      .split('\n')
      .filter((line) => /^[-+](?![-+]{2})/.test(line));
  }

  push(files: Record<string, string | null>): void {
    const checkout = new Checkout(this.url);
    checkout.commit(files);
    checkout.push();
  }
}
