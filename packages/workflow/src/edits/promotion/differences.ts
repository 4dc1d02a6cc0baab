import { type Files, identityOf, textOf } from '@veranda/krm';
import type { Change } from '@veranda/merge';
import { builtResources } from '@veranda/render';
import type { Target } from '@veranda/targets';
import type { Revision } from '../../catalog/revision';
import { secretsOf } from '../../catalog/revision-secrets';
import { describeSubject } from '../../merging/subjects';
import { compareBuilt, differenceBetween } from '../../revisions/compare/impact-groups';
import { indexOf } from '../../targets/indexes';
import type { CopiedField } from '../kinds/copied-fields';
import { cannotEdit } from '../kinds/kind';
import type { Edit } from '../kinds/kinds';
import type { EditDeps } from '../plan';
import type { Promotion } from './promote';
import { isNamedIn } from './waiting';

/** The edit that gives some targets what `from` deploys, in the chosen fields of their comparison. */
export async function editOfDifferences(
  deps: EditDeps,
  { source: from, from: { target: named }, only = [] }: Promotion,
  base: Revision,
  targets: readonly Target[],
): Promise<Edit> {
  const all = await (await indexOf(deps, from.revision, from.snapshot)).all();
  const source = all.find(({ name, path }) => (named ? name === named : path === from.folder));
  if (!source) throw cannotEdit(`${from.label} is not one target. Name the target whose output is to be compared.`);
  const secrets = await secretsOf(deps.compute, [from.revision, base]);
  const fields: CopiedField[] = [];
  for (const target of targets) {
    const { difference, outputs, notes } = await differenceBetween(deps, target, source);
    if (outputs.some(({ text }) => text === undefined)) throw cannotEdit(`They cannot be compared. ${notes.join(' ')}`);
    const { changes } = await compareBuilt(deps.compute, difference, outputs, secrets);
    const chosen = changes.filter((change) => isNamedIn(only, change));
    const refused = chosen.find(({ secret, path, change }) => secret || path.length === 0 || change === 'reordered');
    if (refused) {
      const why = refused.secret ? 'is secret, and no secret is promoted' : 'is no single field';
      throw cannotEdit(`${describeSubject(refused)} ${why}. Make that change in a draft of its own.`);
    }
    fields.push(...chosen.map((change) => copied(change, difference)));
  }
  return { name: 'copiedFields', spec: fields };
}

function copied(change: Change, { before, after }: Readonly<Record<'before' | 'after', Files>>): CopiedField {
  const [resource] = builtResources(textOf(before.get(change.file)) ?? '');
  const { kind, namespace, name } = identityOf(resource);
  return { kind, namespace, name, change, source: textOf(after.get(change.file)) ?? '' };
}
