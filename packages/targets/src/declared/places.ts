import { baseNameOf, joinPaths, once } from '@veranda/krm';
import { parseRemote, remoteKey } from '@veranda/store';
import { RepositoryLayout } from '../layout/layout';
import { incomplete } from '../output/output';
import type { TargetIndex } from '../target-index';

/** The files that a GitOps tool gets from a source. */
export interface View {
  readonly layout: RepositoryLayout;
  /** Where one of them lies in the repository in hand, if it does. */
  originOf(path: string): string | undefined;
  /** Refuses files of another repository that may not be read. */
  check?(paths: readonly string[]): Promise<unknown>;
}

/** A source that an object names. */
export interface Place {
  /** Set if it is the repository in hand, as it is here. */
  readonly own: View | undefined;
  /** Equal for the same source. */
  readonly key: string;
  /** Whether what it deploys is searched for further objects. */
  readonly isFollowed: boolean;
  open(): Promise<View>;
}

export function ownPlace(view: View): Place {
  return { own: view, key: '', isFollowed: true, open: async () => view };
}

export function wholeRepository({ layout }: TargetIndex): Place {
  return ownPlace({ layout, originOf: (path) => path });
}

export function unknownPlace(reason: string): Place {
  return { own: undefined, key: reason, isFollowed: false, open: () => Promise.reject(incomplete(reason)) };
}

export interface GitReference {
  readonly url: string;
  readonly ref: string | undefined;
  /** Whether there is a sign, other than the address, that this repository is meant. */
  readonly seemsOwn: boolean;
}

/**
 * A clone on a disk does not know the address by which clusters reach it, and a fork or a mirror has another. There, an
 * address that is not registered means this repository if it `seemsOwn`.
 */
export function gitPlace(index: TargetIndex, { url, ref, seemsOwn }: GitReference): Place {
  const { builder, setting } = index;
  const keys = setting.urls.map(remoteKey);
  const isRegistered = setting.fetching.registeredAs?.(url) !== undefined;
  const isSame = keys.includes(remoteKey(url));
  const isUnsure =
    keys.every((key) => /^(\/|localhost\b|127\.)/.test(key)) ||
    keys.map(baseNameOf).includes(baseNameOf(remoteKey(url)));
  const branch = ref?.replace(/^refs\/heads\//, '');
  const isCurrent = !branch || branch === 'HEAD' || setting.branches.includes(branch);
  if (isCurrent && (isSame || (seemsOwn && isUnsure && !isRegistered))) return wholeRepository(index);

  const open = async (): Promise<View> => {
    const remote = parseRemote(isSame ? (setting.urls[0] ?? url) : url);
    const checkout = await builder.kustomize.checkout(
      { remote, directory: '', ref: ref === 'HEAD' ? null : (ref ?? null) },
      { ...setting.fetching, passesThrough: true },
    );
    const check =
      setting.fetching.checkRead && ((paths: readonly string[]) => Promise.all(paths.map(checkout.entryAt)));
    return {
      layout: await RepositoryLayout.of(await checkout.snapshot(), builder.compute),
      originOf: () => undefined,
      check,
    };
  };
  return { own: undefined, key: `${url} ${ref}`, isFollowed: isSame || isRegistered, open: once(open) };
}

/** A place whose files are filtered or rearranged. */
export async function reshaped(place: Place, key: string, change: (view: View) => Promise<View>): Promise<Place> {
  if (place.own) return ownPlace(await change(place.own));
  return { ...place, key: `${place.key} ${key}`, open: once(async () => change(await place.open())) };
}

/** A path that an object gives, from the root of its source. No tool lets it lead outside. */
export function pathInSource(written: string | undefined): string {
  return joinPaths(written ?? '').replace(/^(\.\.(\/|$))+/, '');
}
