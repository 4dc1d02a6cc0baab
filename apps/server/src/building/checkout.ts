import { resolve } from 'node:path';
import { LocalCheckout, type Snapshot, snapshotOf } from '@veranda/store';
import { readFolder } from '@veranda/store/folder';
import { type Setting, TargetIndex } from '@veranda/targets';
import { openTools, type ToolFlags } from './tools';

export type CheckoutFlags = Pick<ToolFlags, 'config' | 'cacheDir' | 'offline'> & {
  /** The branch that the change is for, where that is known. */
  readonly branch?: string;
};

/** A checkout does not say which branch its clusters follow. */
const USUAL_BRANCHES = ['main', 'master'];

/** Runs work on the repository around a folder. Outside a checkout, `checkout` is undefined. */
export async function inCheckout<T>(
  folder: string,
  flags: CheckoutFlags,
  work: (
    checkout: LocalCheckout | undefined,
    indexOf: (snapshot: Snapshot, directory?: string) => Promise<TargetIndex>,
  ) => Promise<T>,
): Promise<T> {
  const opening = LocalCheckout.open(folder);
  const { builder, fetching, close } = openTools(flags);
  const checkout = await opening;
  const setting = Promise.all([checkout?.remotes(), checkout?.branches()]).then(
    ([remotes = [], branches = {}]): Setting => ({
      directory: '',
      urls: [...remotes, checkout?.root ?? resolve(folder)],
      branches: [
        ...USUAL_BRANCHES,
        ...Object.values<string | undefined>({ ...branches, given: flags.branch }).flatMap((name) => name ?? []),
      ],
      fetching,
      audience: 'this command',
    }),
  );
  try {
    return await work(checkout, async (snapshot, directory = '') =>
      TargetIndex.of(builder, snapshot, { ...(await setting), directory }),
    );
  } finally {
    await setting.catch(() => undefined);
    await Promise.all([close(), checkout?.close()]);
  }
}

export async function workTreeOf(checkout: LocalCheckout | undefined, folder: string): Promise<Snapshot> {
  return checkout ? checkout.workTree() : snapshotOf(readFolder(folder));
}
