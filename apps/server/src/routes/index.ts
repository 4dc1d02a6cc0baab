import { READS_ALL } from '@veranda/workflow';
import { type HeldBackend, readerOf } from '../access/reader';
import type { Access } from '../access/roles';
import type { Backend } from '../backend';
import type { Handlers } from '../http/api-router';
import { activityHandlers } from './activity';
import { authoringHandlers } from './authoring';
import { clusterHandlers } from './clusters';
import { discussionHandlers } from './discussion';
import { draftHandlers } from './drafts';
import { editHandlers } from './edits';
import { fileHandlers } from './files';
import { findingHandlers } from './finding';
import { fleetHandlers } from './fleet';
import { manifestHandlers } from './manifests';
import { mergingHandlers } from './merging';
import { policyHandlers } from './policies';
import { porchHandlers } from './porch';
import { promotionHandlers } from './promotions';
import { removalHandlers } from './removals';
import { renderingHandlers } from './rendering';
import { repositoryHandlers } from './repositories';
import { reviewHandlers } from './review';
import { revisionHandlers } from './revisions';
import { rollBackHandlers } from './roll-back';
import { rolloutHandlers } from './rollouts';
import { systemHandlers } from './system';
import { targetHandlers } from './targets';
import { variantHandlers } from './variants';

export function createHandlers(backend: Backend): (access: Access, isMasked: boolean) => Handlers {
  const unrestricted = handlersOn({ ...backend, reader: READS_ALL });
  return (access, isMasked) => {
    backend.meet(access.person);
    const reader = readerOf(backend, access, isMasked);
    return reader.readsAll ? unrestricted : handlersOn({ ...backend, reader });
  };
}

function handlersOn(backend: HeldBackend): Handlers {
  return {
    ...fleetHandlers(backend),
    ...rolloutHandlers(backend),
    ...editHandlers(backend),
    ...promotionHandlers(backend),
    ...draftHandlers(backend),
    ...systemHandlers(backend),
    ...activityHandlers(backend),
    ...repositoryHandlers(backend),
    ...revisionHandlers(backend),
    ...fileHandlers(backend),
    ...renderingHandlers(backend),
    ...mergingHandlers(backend),
    ...reviewHandlers(backend),
    ...rollBackHandlers(backend),
    ...removalHandlers(backend),
    ...findingHandlers(backend),
    ...authoringHandlers(backend),
    ...discussionHandlers(backend),
    ...variantHandlers(backend),
    ...manifestHandlers(backend),
    ...targetHandlers(backend),
    ...policyHandlers(backend),
    ...clusterHandlers(backend),
    ...porchHandlers(backend),
  };
}
