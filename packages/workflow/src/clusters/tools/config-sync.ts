import { joinPaths, stringAt, type Value, valueAt } from '@veranda/krm';
import { conditionOf, type Delivery, NOT_OBSERVED, nameOf, type Report, refNamed, type Tool } from './delivery';

export const configSync: readonly Tool[] = ['rootsyncs', 'reposyncs'].map((plural) => ({
  needs: [`${plural}.configsync.gke.io`],
  deliveries: (lists) => lists.flat().flatMap(deliveriesOf),
}));

function deliveriesOf(object: Value): Delivery[] {
  if ((stringAt(object, 'spec', 'sourceType') ?? 'git') !== 'git') return [];
  const git = (field: string): string => stringAt(object, 'spec', 'git', field) ?? '';
  const [revision, path] = [refNamed(git('revision')), joinPaths(git('dir'))];
  return [
    {
      tool: 'Config Sync',
      object: nameOf(object),
      url: git('repo'),
      ref: revision.is === 'default' ? { is: 'branch', name: git('branch') || 'master' } : revision,
      path,
      use: { by: 'config-sync', path },
      ...reportOf(object, path),
      prunes: true,
      inventory: [],
    },
  ];
}

/** These objects tell of errors, but not of the health of what they applied. */
function reportOf(object: Value, path: string): Report {
  const status = (...field: (string | number)[]): string | undefined => stringAt(object, 'status', ...field);
  const isTrue = (type: string): boolean => stringAt(conditionOf(object, type), 'status') === 'True';
  const known = { commit: status('lastSyncedCommit') ?? '', health: 'unknown', message: '' } as const;
  if (isTrue('Stalled'))
    return {
      ...known,
      state: 'unknown',
      failure: { message: stringAt(conditionOf(object, 'Stalled'), 'message') ?? '' },
    };
  const [failure] = ['source', 'rendering', 'sync'].flatMap((stage) => {
    const message = status(stage, 'errors', 0, 'errorMessage');
    return message ? { message, commit: status(stage, 'commit') } : [];
  });
  if (failure) return { ...known, state: 'pending', failure };
  if (!known.commit) return { ...known, state: 'unknown', message: 'It has applied nothing yet.' };

  // The generation is observed by the manager, before the reconciler has read the new folder.
  const isObserved =
    valueAt(object, ['status', 'observedGeneration']) === valueAt(object, ['metadata', 'generation']) &&
    joinPaths(status('sync', 'gitStatus', 'dir') ?? '') === path &&
    !isTrue('Reconciling');
  if (!isObserved) return { ...known, state: 'pending', message: NOT_OBSERVED };
  if (isTrue('Syncing') && status('sync', 'commit') !== known.commit)
    return { ...known, state: 'pending', health: 'progressing', message: 'A sync is under way.' };
  return { ...known, state: 'applied' };
}
