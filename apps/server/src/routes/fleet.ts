import type * as api from '@veranda/api';
import { messageOf } from '@veranda/krm';
import {
  factsOfSite,
  isRemovalProposed,
  labelsInUse,
  latestOf,
  openAtSites,
  problemOf,
  type Revision,
  selectVariants,
  stageOf,
  summariseByVersion,
  undoableRollouts,
  upstreamOf,
  type VariantStatus,
} from '@veranda/workflow';
import { Guard } from '../access/guard';
import type { HeldBackend } from '../access/reader';
import type { Access } from '../access/roles';
import type { HandlersFor } from '../http/api-router';
import { deliveryView } from './clusters';
import { changeGroupsView, conflictGroupsView, versioned } from './group-views';
import { linkTo } from './revision-view';

export function fleetHandlers(backend: HeldBackend): HandlersFor<'Fleet'> {
  const { fleet: variants, jobs, catalog, permits } = backend;

  const seenBy = (access: Access): VariantStatus[] =>
    variants.list().filter(({ downstream }) => access.sees(downstream.repo));
  const held = (revision: Revision | undefined): api.Site['open'] =>
    revision ? { ...versioned(revision), upstream: linkIfAny(upstreamOf(catalog, revision)) } : null;

  const siteView = async (variant: VariantStatus): Promise<api.Site> => {
    const { wanted, published, upstream, downstream } = variant;
    const {
      open,
      drafts,
      newer,
      untagged,
      undoable,
      drift = null,
      deliveries,
      ...facts
    } = await factsOfSite(backend, variant);
    return {
      variant: variant.name,
      cluster: variant.cluster ?? null,
      set: variant.set ?? null,
      repository: downstream.repo,
      package: downstream.package,
      labels: variant.labels,
      stage: stageOf(variant),
      blueprint: { repository: upstream.repo, package: upstream.package },
      wanted: linkIfAny(wanted),
      newer: linkIfAny(newer),
      open: held(open),
      drafts: drafts.map(linkTo),
      ...facts,
      published: held(published),
      untagged: untagged ? { branch: linkTo(untagged.branch), release: linkTo(untagged.release) } : null,

      isRemovalProposed: isRemovalProposed(variant),
      canRollBack: undoable.length > 0,
      undoable: undoable.map(versioned),
      render: variant.render ?? null,
      waived: variant.waived ?? 0,
      conflicts: variant.openConflicts,
      drift,
      deliveries: deliveries.map(deliveryView),
      problem: problemOf(variant) ?? null,
    };
  };

  return {
    'GET /fleet': async ({ query, access }) => {
      const all = seenBy(access);
      const items = await Promise.all(selectVariants(all, query).map(siteView));
      return { items, total: all.length, labels: labelsInUse(all) };
    },
    'GET /fleet/versions': ({ query, access }) => ({
      items: summariseByVersion(selectVariants(seenBy(access), query)).map(({ upstream, ...counts }) => ({
        upstream: linkTo(upstream),
        isLatest: latestOf(upstream.siblings)?.id === upstream.id,
        ...counts,
      })),
    }),
    'GET /fleet/conflicts': ({ query, access }) =>
      conflictGroupsView(backend, openAtSites(selectVariants(seenBy(access), query))),
    'GET /fleet/changes': ({ query, access }) =>
      changeGroupsView(backend, openAtSites(selectVariants(seenBy(access), query))),
    'GET /fleet/rollouts': async ({ query, access }) => {
      const rollouts = await undoableRollouts(backend, selectVariants(seenBy(access), query));
      const items = rollouts.map(({ id, label, sites }) => ({
        id,
        label,
        sites: sites.map(({ variant, revision, before = null, refusal = null }) => ({
          variant,
          revision: versioned(revision),
          before,
          refusal,
        })),
      }));
      return { items };
    },
    'POST /jobs': ({ body, access }) => jobs.submit(body, permits.submitterFor(backend, access)),
    'GET /jobs': async ({ access }) => {
      const seen = await jobs.list(access.sees);
      const denialOf = (id: string): Promise<string | undefined> =>
        new Guard(access, backend).storedJob(id).then(() => undefined, messageOf);
      const items = seen.map(async ({ items: _items, ...summary }) => ({
        ...summary,
        denied:
          summary.done === summary.total || access.hasEverywhere('approver') ? undefined : await denialOf(summary.id),
      }));
      return { items: await Promise.all(items) };
    },
    'GET /jobs/:id': ({ params }) => jobs.get(params.id),
    'POST /jobs/:id/cancel': ({ params, actor }) => jobs.cancel(params.id, actor),
    'POST /jobs/:id/retry': ({ params, access }) => jobs.retry(params.id, permits.submitterFor(backend, access)),
  };
}

function linkIfAny(revision: Revision | undefined): api.RevisionLink | null {
  return revision ? linkTo(revision) : null;
}
