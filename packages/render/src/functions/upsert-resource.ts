import {
  annotationOf,
  cloneValue,
  type FieldPath,
  groupBy,
  identityLabel,
  identityOf,
  joinPaths,
  listAt,
  mapAt,
  type ValueMap,
} from '@veranda/krm';
import { declaresFunction } from '../protocol/annotations';
import { configSchema } from '../toolkit/config';
import { type BuiltInFunction, FunctionError } from '../toolkit/contract';
import { lineComments } from '../toolkit/line-comments';

const TARGET_PATH = 'config.kubernetes.io/target-path';

export const upsertResource: BuiltInFunction = {
  name: 'upsert-resource',
  description: 'Replaces resources with the one given as config, or with the items of a List, and adds missing ones.',
  configSchema: configSchema(),
  run(call): void {
    const { config } = call;
    if (!config) throw new FunctionError('The step has no config. Give it a `configPath` that names the resource.');
    const isList = config.kind === 'List';
    const roots: FieldPath[] = isList ? listAt(config.value, 'items').map((_item, index) => ['items', index]) : [[]];
    // Setters live in line comments, so these travel with the resource.
    const comments = groupBy(lineComments(config.document), ({ path }) => (isList ? path.slice(0, 2).join() : ''));
    const replaceable = groupBy(
      call.items.filter(({ before }) => !declaresFunction(before)),
      ({ before }) => keyOf(before),
    );
    for (const root of roots) {
      const given = mapAt(config.value, ...root);
      if (!given) throw new FunctionError('Each item of the List must be a resource.', config.at(...root));
      const path = annotationOf(given, TARGET_PATH);
      const namesakes = replaceable.get(keyOf(given)) ?? [];
      const targets = namesakes.filter((item) => !path || joinPaths(item.path ?? '') === joinPaths(path));
      if (targets.length === 0) {
        targets.push(call.add(withoutTargetPath(given), { path }));
        replaceable.set(keyOf(given), [...namesakes, ...targets]);
      }
      // The config is among the items too, and must keep its target path for the next render.
      for (const item of targets.filter((target) => target.at().id !== config.at().id)) {
        item.value = withoutTargetPath(given);
        item.cite([], { name: 'resource', value: identityLabel(identityOf(given)), at: config.at(...root) });
        for (const { path, lineComment } of comments.get(root.join()) ?? []) {
          if (path.length > root.length) item.present({ path: path.slice(root.length), lineComment });
        }
      }
    }
  },
};

function keyOf(resource: ValueMap): string {
  return JSON.stringify(identityOf(resource));
}

function withoutTargetPath(resource: ValueMap): ValueMap {
  const copy = cloneValue(resource);
  const metadata = mapAt(copy, 'metadata');
  const annotations = mapAt(metadata, 'annotations');
  if (!metadata || !annotations || !(TARGET_PATH in annotations)) return copy;
  delete annotations[TARGET_PATH];
  if (Object.keys(annotations).length === 0) delete metadata.annotations;
  return copy;
}
