import {
  childOf,
  childPlans,
  type Entry,
  entryAt,
  getField,
  isMap,
  lineCommentOf,
  linesAbove,
  MERGE_COMMENT,
  type Plan,
  sameValue,
  upstreamIdentityOf,
  type Value,
  valueAt,
} from '@veranda/krm';
import { commentsAround } from '../fields/comments';
import { fieldsOf, membersOf } from '../fields/item';
import { planOf } from '../fields/plans';
import { mergeOrder } from '../merge-order';
import { IDENTIFIER, withBookkeeping, withField } from './bookkeeping';
import type { Doc } from './document';

/** Gives merged content the local bookkeeping. If upstream `renamed` the resource, the marks point to its new name. */
export function restoreBookkeeping(plan: Plan, local: Doc, renamed: Doc | undefined): Plan {
  const { root, value: donor = null } = local.document;
  let value = withBookkeeping(plan.value, donor, local.file);
  if (renamed?.mark && valueAt(value, IDENTIFIER) !== undefined) value = withField(value, IDENTIFIER, renamed.mark);
  let mark = markCommentOf(local);
  if (renamed && mark !== '') {
    const { namespace, name } = upstreamIdentityOf(renamed.document);
    mark = `# kpt-merge: ${namespace}/${name}`;
  }
  return withMark(graft(plan, value, root), mark);
}

/** Changes a plan to say `value`. What that adds is written as, and where, it is in `donor`. */
export function graft(plan: Plan, value: Value, donor: Entry | undefined): Plan {
  if (sameValue(plan.value, value)) return plan;
  const donated = donor && { value: donor.node.value, entry: donor };
  if (Array.isArray(value)) {
    const known = [...childPlans(plan), ...membersOf(donated).map(planOf)];
    const children = value.map((item) => known.find((child) => sameValue(child.value, item)) ?? { value: item });
    return { ...plan, value, children };
  }
  if (!isMap(value) || !isMap(plan.value)) return { ...plan, value, children: undefined };
  const planned = new Map(childPlans(plan).map((child) => [child.key ?? '', child]));
  const [local, donorKeys] = [[...planned.keys()], [...fieldsOf(donated).keys()]];
  const { keys } = mergeOrder(
    { base: donorKeys, upstream: donorKeys, local },
    { first: 'upstream', decide: () => 'local' },
  );
  const children = [...new Set([...keys, ...Object.keys(value)])].flatMap((key) => {
    const [field, template, child] = [getField(value, key), childOf(donor?.node, key), planned.get(key)];
    if (field === undefined) return [];
    return child ? graft(keepingComments(child, template), field, template) : { key, value: field, template };
  });
  return { ...plan, value, children };
}

/** Annotations that hold only marks took no part in the merge, and so neither did the comments on them. */
function keepingComments(plan: Plan, template: Entry | undefined): Plan {
  if (plan.key !== 'annotations' || commentsAround(template).length === 0) return plan;
  const isUnmerged = plan.template !== template && !plan.children && commentsAround(plan.template).length === 0;
  const onlyMarks = fieldsOf(template && { value: template.node.value, entry: template }).size === 1;
  return isUnmerged && onlyMarks ? { ...plan, template, children: childPlans(plan) } : plan;
}

export function markCommentOf({ document }: Doc): string {
  const metadata = entryAt(document, ['metadata']);
  const comment = metadata ? lineCommentOf(metadata) : '';
  return MERGE_COMMENT.test(comment) ? comment : '';
}

function withMark(plan: Plan, mark: string): Plan {
  if (!isMap(plan.value)) return plan;
  const children = childPlans(plan);
  const index = children.findIndex(({ key }) => key === 'metadata');
  const metadata = children[index];
  if (!metadata) return plan;
  const { template } = metadata;
  const comment = metadata.lineComment ?? (template ? lineCommentOf(template) : '');
  const isOwn = comment !== '' && !MERGE_COMMENT.test(comment);
  if (comment === mark || (isOwn && mark === '')) return plan;
  const above = isOwn ? [...(metadata.above ?? (template ? linesAbove(template) : [])), comment] : metadata.above;
  return { ...plan, children: children.with(index, { ...metadata, above, lineComment: mark }) };
}
