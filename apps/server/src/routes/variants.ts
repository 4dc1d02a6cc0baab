import type * as api from '@veranda/api';
import { describeInPorch, planInPorch } from '@veranda/porch';
import {
  describeObject,
  findObjects,
  findVariants,
  type ObjectPlan,
  type VariantStatus,
  variantYaml,
} from '@veranda/workflow';
import { seesObject } from '../access/guard';
import type { HeldBackend } from '../access/reader';
import type { HandlersFor } from '../http/api-router';
import { changeView } from './merge-view';
import { pageOf } from './pages';
import { fileChangeView } from './review';
import { linkTo } from './revision-view';

export function variantHandlers({
  variants,
  porchVariants,
  catalog,
  porches,
  reader,
}: HeldBackend): HandlersFor<'Variants'> {
  return {
    'GET /objects': async ({ query, access }) => {
      const desired = await variants.desired();
      const keys = findObjects(desired, query)
        .filter((object) => seesObject(access, desired, object))
        .map(({ key }) => ({ id: key }));
      return pageOf(keys, query, async ({ id }) => {
        const { yaml: _yaml, file: _file, version: _version, ...summary } = await describeObject(variants, id);
        return summary;
      });
    },
    'GET /objects/:kind/:name': async ({ params, query: { cluster }, actor }) => {
      const key = `${params.kind}/${params.name}`;
      return cluster === undefined
        ? describeObject(variants, key)
        : describeInPorch(catalog, await porches.get(cluster), key, actor);
    },
    'POST /objects': async ({ body: { confirmDeletions, cluster, ...change }, actor }) =>
      planView(
        await (cluster === undefined
          ? variants.apply(change, actor, confirmDeletions)
          : porchVariants.apply(await porches.get(cluster), change, actor, confirmDeletions)),
      ),
    'POST /objects/plan': async ({ body: { cluster, ...change }, actor }) =>
      planView(
        await (cluster === undefined ? variants.plan(change) : planInPorch(await porches.get(cluster), change, actor)),
      ),
    'POST /objects/preview': async ({ body: { variant, ...change } }) => {
      const { against = null, files, changes, warnings } = await variants.preview(change, variant, reader);
      return {
        against,
        files: files.map(fileChangeView),
        changes: changes.map(changeView),
        warnings: [...warnings],
      };
    },
    'GET /variants': async ({ query, access }) => {
      const found = (await findVariants(variants, query))
        .filter(({ downstream }) => access.sees(downstream.repo))
        .map((status) => ({ id: status.name, status }));
      return pageOf(found, query, async ({ status }) => variantView(status));
    },
    'GET /variants/:name': async ({ params }) => ({
      ...variantView(await variants.get(params.name)),
      yaml: variantYaml(await variants.desired(), params.name),
    }),
    'POST /variants/reconcile': async ({ body }) => ({ items: (await variants.refresh(body.names)).map(variantView) }),
    'GET /deletions': async ({ access }) => ({
      items: (await variants.pendingDeletions()).filter(({ repo }) => access.sees(repo)),
    }),
  };
}

function planView({ problems, objects, targets, deletions }: ObjectPlan): api.ObjectPlan {
  return { problems: [...problems], objects: [...objects], targets: [...targets], deletions: [...deletions] };
}

function variantView(status: VariantStatus): api.Variant {
  const { name, set = null, labels, upstream, downstream, wanted, target, ready, stalled } = status;
  const links = { wanted: wanted ? linkTo(wanted) : null, target: target ? linkTo(target) : null };
  return { name, set, labels, upstream, downstream, ...links, ready, stalled };
}
