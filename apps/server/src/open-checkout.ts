import { basename, resolve } from 'node:path';
import { VerandaError } from '@veranda/krm';
import { LocalCheckout } from '@veranda/store';
import { type RepositorySettings, registerRepository } from '@veranda/workflow';
import type { Backend } from './backend';

/** The repository that a checkout belongs to. */
export interface CheckoutAddress extends Pick<RepositorySettings, 'name' | 'url' | 'directory'> {
  /** Set if it has no remote, and so is itself where changes are published. */
  readonly workTree: string | undefined;
}

export async function describeCheckout(folder: string): Promise<CheckoutAddress> {
  const checkout = await LocalCheckout.open(folder);
  if (!checkout)
    throw new VerandaError(
      'invalid',
      'not-a-checkout',
      `${folder} is in no git checkout. Name a clone of your repository, or run \`git init\` there.`,
    );
  const { root, directory } = checkout;
  // Git can clone a bundle, but cannot push to one.
  const [remote] = (await checkout.remotes().finally(() => checkout.close())).filter((url) => !url.endsWith('.bundle'));
  const name =
    basename(directory || root)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(0, 50)
      .replace(/-$/, '') ?? 'repository';
  const url = remote?.startsWith('.') ? resolve(root, remote) : remote;
  return { name, url: url ?? root, directory, workTree: remote ? undefined : root };
}

/** Gives the name under which it is registered, now or from an earlier start. */
export async function registerCheckout(
  backend: Backend,
  { name: stem, url, directory }: CheckoutAddress,
): Promise<string> {
  const known = backend.catalog.repositoriesAt(url).find(({ settings }) => settings.directory === directory);
  if (known) return known.settings.name;
  let name = stem;
  for (let count = 2; backend.catalog.find(name); count++) name = `${stem}-${count}`;
  return (await registerRepository(backend, { name, url, directory }, backend.user)).settings.name;
}
