import {
  cloneValue,
  editResource,
  ensureMap,
  type Files,
  replaceResources,
  VerandaError,
  type YamlDocument,
} from '@veranda/krm';
import type { Revision } from '../../catalog/revision';
import { type ControlObject, specOf } from '../objects/control-object';
import { addressOf, type SetSpec, type Upstream } from '../objects/specs';
import { type Pin, readPins, setPins } from '../sets/pins';
import { readDesiredState, requireVariant, type Variant } from './desired-state';

/** The control files with some variants pointed at another revision of their upstream package. */
export function withUpstream(files: Files, names: readonly string[], revision: Revision): Files {
  const desired = readDesiredState(files);
  const pin = { revision: revision.stored.revision, workspaceName: revision.stored.workspace };
  const moved = names.map((name) => requireVariant(desired, name));
  for (const variant of moved) refuseIfUnfit(variant, revision);
  const chosen = new Set(moved);
  const rewrite = (object: ControlObject): YamlDocument => {
    if (object.role === 'variant') return pointed(object, pin, new Map());
    const members = [...desired.variants.values()].filter((variant) => variant.object === object);
    const isWhole = !desired.problemsOf.has(object.key);
    if (isWhole && members.every((member) => chosen.has(member) || namesPin(member.spec.upstream, pin)))
      return pointed(object, pin, new Map());
    const pins = readPins(object.value) ?? new Map<string, Pin>();
    const isHome = namesPin(specOf<SetSpec>(object).upstream, pin);
    for (const { name } of members.filter((member) => chosen.has(member))) {
      if (isHome) pins.delete(name);
      else pins.set(name, pin);
    }
    return pointed(object, undefined, pins);
  };
  return replaceResources(
    files,
    [...new Set(moved.map(({ object }) => object))].map((object) => [object, rewrite(object)]),
  );
}

function refuseIfUnfit({ name, spec, fault }: Variant, revision: Revision): void {
  const refuse = (message: string): never => {
    throw new VerandaError('invalid', 'bad-upstream', message);
  };
  if (fault) refuse(`${name} cannot be moved. ${fault}`);
  if (!revision.isPublished) refuse(`${revision.label} is not published. Publish it first.`);
  const address = addressOf({ repo: revision.repository.settings.name, package: revision.stored.package });
  if (addressOf(spec.upstream) !== address)
    refuse(`${name} is a variant of ${addressOf(spec.upstream)}, not of ${address}.`);
}

function namesPin({ revision, workspaceName }: Upstream, pin: Pin): boolean {
  return (revision || pin.revision) === pin.revision && (workspaceName || pin.workspaceName) === pin.workspaceName;
}

function pointed(
  { document, value }: ControlObject,
  pin: Pin | undefined,
  pins: ReadonlyMap<string, Pin>,
): YamlDocument {
  const next = cloneValue(value);
  Object.assign(ensureMap(next, 'spec', 'upstream'), pin);
  setPins(next, pins);
  return editResource(document, next);
}
