import { type Files, identityOf, mapAt, splitApiVersion, stringAt, type Value, type ValueMap } from '@veranda/krm';
import { candidatesFor } from './candidates';
import { dropPatch, type Edits, rewritePatch, rewriteTarget } from './edit-patch';
import { type Finding, isConflict, labelOf, traceOn } from './finding';
import { pointerOf, reach, withValue } from './json-patch';
import { operationsOf } from './patch';

export interface Repair {
  readonly kind: 'retarget' | 'follow-item' | 'create-parent' | 'drop';
  readonly label: string;
  readonly files: Edits;
}

type Offer = Omit<Repair, 'files'> & { readonly files: Edits | undefined };

/** What might fix a conflict, likeliest first. Only a rebuild can tell whether it does. */
export async function repairsFor(files: Files, finding: Finding): Promise<Repair[]> {
  if (!isConflict(finding)) return [];
  const retargets = finding.status === 'unmatched' ? candidatesFor(finding) : [];
  const offers = [
    ...retargets.map((resource) => retarget(files, finding, resource)),
    ...followItems(files, finding),
    ...createParent(files, finding),
    await drop(files, finding),
  ];
  return offers.filter((offer): offer is Repair => offer.files !== undefined);
}

function retarget(files: Files, { patch, scene }: Finding, resource: ValueMap): Offer {
  const { kind, name, namespace } = identityOf(resource);
  const apiVersion = stringAt(resource, 'apiVersion') ?? '';
  const hasTwin = scene?.others.some((other) => other !== resource && labelOf(other) === labelOf(resource));
  const offer = {
    kind: 'retarget',
    label: `Retarget to \`${labelOf(resource)}\`${hasTwin ? ` in \`${namespace}\`` : ''}`,
  } as const;
  if (patch.target) {
    const facts = Object.entries({ ...splitApiVersion(apiVersion), kind, name, namespace });
    const needed = ['kind', 'name', ...Object.keys(patch.target), ...(hasTwin ? ['namespace'] : [])];
    const target = Object.fromEntries(facts.filter(([key, value]) => value !== '' && needed.includes(key)));
    return { ...offer, files: rewriteTarget(files, patch, target) };
  }
  const document = mapAt(patch.part.document.value);
  const metadata: ValueMap = { ...mapAt(document, 'metadata'), name, namespace };
  if (namespace === '') delete metadata.namespace;
  return { ...offer, files: rewritePatch(files, patch, { ...document, apiVersion, kind, metadata }) };
}

/** One choice fixes all the operations that lost the same item. */
function followItems(files: Files, { patch, drifts }: Finding): Offer[] {
  const [first] = drifts;
  const alike = drifts.filter(({ was }) => pointerOf(was.path) === pointerOf(first?.was.path ?? []));
  return (first?.remedies ?? []).slice(0, 3).map(({ label }, choice) => {
    const value = alike.reduce<Value>((document, { at, remedies }) => {
      const remedy = remedies[choice];
      return remedy ? withValue(document, at, remedy.text) : document;
    }, patch.part.document.value ?? null);
    return { kind: 'follow-item', label, files: rewritePatch(files, patch, value) };
  });
}

function createParent(files: Files, { patch, blocked, scene }: Finding): Offer[] {
  const operations = operationsOf(patch) ?? [];
  const operation = blocked && operations[blocked.operation];
  if (!operation || !['add', 'replace'].includes(String(operation.op)) || Array.isArray(blocked.value)) return [];
  const { path, missing } = blocked;
  const parent = [...path.map(String), ...missing.slice(0, 1)];
  // `add` overwrites, so a target that has the parent would lose what is in it.
  const someHaveIt = scene?.targets.some((target) => {
    const state = traceOn(patch, target).states[blocked.operation];
    return state !== undefined && reach(state, parent).missing.length === 0;
  });
  if (missing.length < 2 || someHaveIt) return [];
  const parents = missing.slice(1).map((next, depth) => ({
    op: 'add',
    path: pointerOf([...path, ...missing.slice(0, depth + 1)]),
    value: /^(-|\d+)$/.test(next) ? [] : {},
  }));
  const value = operations.toSpliced(blocked.operation, 1, ...parents, { ...operation, op: 'add' });
  return [{ kind: 'create-parent', label: `Create \`${missing[0]}\` first`, files: rewritePatch(files, patch, value) }];
}

async function drop(files: Files, { patch, blocked, drifts }: Finding): Promise<Offer> {
  const operations = operationsOf(patch) ?? [];
  const index = blocked?.operation ?? drifts[0]?.at[0];
  return typeof index === 'number' && operations.length > 1
    ? { kind: 'drop', label: 'Drop the operation', files: rewritePatch(files, patch, operations.toSpliced(index, 1)) }
    : { kind: 'drop', label: 'Drop the patch', files: await dropPatch(files, patch) };
}
