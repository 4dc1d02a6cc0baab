import type { Lifecycle } from '@veranda/store';
import type { Intent } from '../../catalog/intent';
import type { Revision } from '../../catalog/revision';

export function changeLifecycle(
  { repository, stored }: Revision,
  { actor, message, onto, bases }: Intent,
  to: Lifecycle,
): Promise<Revision> {
  return repository.write((store) =>
    store.changeLifecycle({ key: stored, version: stored.version, actor, message, to, onto, bases }),
  );
}

export async function removeRevision({ repository, stored }: Revision, { actor, message }: Intent): Promise<void> {
  await repository.requireWritable();
  await repository.store.remove({ key: stored, version: stored.version, actor, message });
  await repository.reindex();
}
