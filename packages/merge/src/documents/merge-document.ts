import {
  editDocument,
  entryAt,
  getField,
  hasCode,
  isKptfilePath,
  isMap,
  KPTFILE,
  type Plan,
  parseDocument,
  sameValue,
  standalone,
  type Value,
  valueAt,
  writeDocument,
  type YamlDocument,
} from '@veranda/krm';
import type { Ledger, Topic } from '../conflicts/ledger';
import { typedDocument } from '../conflicts/typed';
import { addsComment, allComments, commentsAround } from '../fields/comments';
import { addsFinePrint } from '../fields/fine-print';
import { type Item, rootItem, sameButForLineEnds } from '../fields/item';
import { mergeField } from '../fields/merge-field';
import type { Merger } from '../fields/spot';
import type { Sides } from '../model';
import { type Editor, mapSides, winner } from '../sides';
import { mergeComment } from '../text/merge-comment';
import { ANNOTATIONS, copyFields, IDENTIFIER, isEmpty, ORIGIN, withField } from './bookkeeping';
import { type Doc, isJsonPath, placeOf, separatorCommentOf } from './document';
import type { Written } from './listed';
import { graft, markCommentOf, restoreBookkeeping } from './restore-bookkeeping';

/** The versions of one document. */
export type Versions = Sides<Doc | undefined>;

export function topicOf({ base, upstream, local }: Versions): Topic {
  const { file, label } = (local ?? upstream ?? base) as Doc;
  const source = (base ?? upstream ?? local) as Doc;
  return { file, resource: label, path: [], origin: source.mark ?? source.file };
}

function commentsIn(doc: Doc): string[] {
  const { root, text } = doc.document;
  const inRoot = doc.isList ? commentsAround : allComments;
  const comments = root ? inRoot(root) : text.split('\n').map((line) => line.trim());
  return [separatorCommentOf(doc), ...comments].filter(Boolean);
}

export function isEdited({ isCoarse }: Ledger, base: Doc, doc: Doc): boolean {
  return (
    !sameValue(base.content, doc.content) ||
    addsComment(commentsIn(base), commentsIn(doc)) ||
    addsFinePrint(base.document.root, doc.document.root, { path: [], isCoarse })
  );
}

/** The merged document, or undefined if it is deleted. */
export function mergeDocument(merger: Merger, versions: Versions): Written | undefined {
  const { base, upstream, local } = versions;
  if (!upstream || !local) {
    const survivor = local ?? upstream;
    if (!base || !survivor) return survivor?.document;
    return isEdited(merger.ledger, base, survivor) ? settleDocument(merger.ledger, versions) : undefined;
  }
  const isListed = [base, upstream, local].some((doc) => doc?.list ?? doc?.isList);
  // An item's text is its whole List's, so it is compared with the rest of its fields.
  const unchanged = (other: Doc | undefined): boolean =>
    !isListed && other !== undefined && sameButForLineEnds(other.document.text, upstream.document.text);
  if (unchanged(base) || unchanged(local)) return local.document;
  if (local.content === undefined) return mergeCommentDocument(merger.ledger, versions);
  const plan = mergeContent(merger, { base, upstream, local });
  if (isListed) return plan;
  const isUpstreams =
    base?.document.text === local.document.text &&
    sameValue(plan?.value, upstream.document.value) &&
    (markCommentOf(local) === '') === (markCommentOf(upstream) === '');
  if (isUpstreams) return upstream.document;
  try {
    return plan && writeDocument(plan);
  } catch (error) {
    if (hasCode(error, 'unwritable-yaml')) return settleDocument(merger.ledger, versions);
    throw error;
  }
}

function mergeContent(merger: Merger, docs: Versions & { upstream: Doc; local: Doc }): Plan | undefined {
  const { base, upstream, local } = docs;
  const hasOrigin = isKptfilePath(local.file);
  const isCommented = hasCommentedAnnotations(docs);
  const items = mapSides(docs, (doc) => {
    const item = merger.ledger.isCoarse
      ? rootItem(doc)
      : isCommented
        ? withWrittenAnnotations(docs, doc)
        : withEmptiedAnnotations(base, doc);
    return item && hasOrigin ? { ...item, value: copyFields(item.value, undefined, ORIGIN) } : item;
  });
  const merged = mergeField({ scope: { ...merger, docs, anchors: new Map() }, topic: topicOf(docs), items });
  if (!merged) return undefined;
  const renamed = base && base.mark !== upstream.mark ? upstream : undefined;
  const plan = withUpstreamsEmptyAnnotations(restoreBookkeeping(merged, local, renamed), docs);
  if (!hasOrigin) return plan;
  const { value, root } = docs[originSide(merger.ledger, docs)].document;
  return graft(plan, copyFields(plan.value, value, ORIGIN), root);
}

/** Empty annotations count as none, but a side that removed the last one did not delete what the other adds. */
function withEmptiedAnnotations(base: Doc | undefined, doc: Doc | undefined): Item | undefined {
  const item = rootItem(doc);
  const written = valueAt(doc?.document.value, ANNOTATIONS);
  const isEmptied = valueAt(base?.content, ANNOTATIONS) && valueAt(doc?.content, ANNOTATIONS) === undefined;
  if (!item || !isEmptied || written === undefined) return item;
  return { ...item, value: withField(item.value, ANNOTATIONS, written && {}) };
}

/** Whether every side writes `annotations`, and a comment there would be passed over with them or with the mark. */
function hasCommentedAnnotations({ base, upstream, local }: Versions): boolean {
  const entries = [base, upstream, local].flatMap((doc) => (doc ? [entryAt(doc.document, ANNOTATIONS)] : []));
  return entries.every(Boolean) && entries.some((entry) => allComments(entry).length > 0);
}

/** They then take part in the merge even if empty. So does a mark that all have, with one value, which is no one's edit. */
function withWrittenAnnotations(docs: Versions, doc: Doc | undefined): Item | undefined {
  const item = rootItem(doc);
  if (!item) return undefined;
  const written = valueAt(doc?.document.value, ANNOTATIONS);
  const value = withField(item.value, ANNOTATIONS, valueAt(item.value, ANNOTATIONS) ?? (written && {}));
  const isMarked = Object.values(docs).every((it) => !it || valueAt(it.document.value, IDENTIFIER) !== undefined);
  return { ...item, value: isMarked ? copyFields(value, docs.local?.document.value, [IDENTIFIER]) : value };
}

/** Whether an empty `annotations` is written at all is a matter of layout. */
function withUpstreamsEmptyAnnotations(plan: Plan, docs: Versions & { upstream: Doc }): Plan {
  const written = mapSides(docs, (doc) => valueAt(doc?.document.value, ANNOTATIONS));
  const isNone = (value: Value | undefined): boolean => value === undefined || isEmpty(value);
  const applies = winner(written, sameValue) === 'upstream' && isNone(written.upstream);
  if (!applies || !isNone(valueAt(plan.value, ANNOTATIONS))) return plan;
  return graft(plan, withField(plan.value, ANNOTATIONS, written.upstream), docs.upstream.document.root);
}

/** `upstream` and `upstreamLock` describe one fetch, so they are never mixed. */
function originSide(ledger: Ledger, docs: Versions): Editor {
  if (docs.local?.file === KPTFILE) return 'local';
  const origins = mapSides(docs, (doc) => ORIGIN.map((path) => valueAt(doc?.document.value, path) ?? null));
  const side = winner(origins, sameValue);
  if (side) return side;
  const wanted = mapSides(docs, (doc) => getField(doc?.document.value, 'upstream'));
  if (sameValue(wanted.base, wanted.local)) return 'upstream';
  if (!sameValue(wanted.base, wanted.upstream) && !sameValue(wanted.upstream, wanted.local)) {
    const message = 'Both sides pointed this package at another upstream. The local choice and its lock are kept.';
    ledger.notice({ ...topicOf(docs), path: ['upstream'] }, message);
  }
  return 'local';
}

function mergeCommentDocument(ledger: Ledger, versions: Versions): YamlDocument {
  const lines = mapSides(versions, (doc) => doc?.document.text.replace(/\r?\n$/, '').split(/\r?\n/) ?? []);
  const places = mapSides(versions, (doc) => (doc ? placeOf(doc) : null));
  const merged = mergeComment({ ledger, topic: topicOf(versions), slot: 'document', places: () => places }, lines);
  const side = merged === lines.local ? versions.local : merged === lines.upstream ? versions.upstream : undefined;
  return side?.document ?? parseDocument(merged.map((line) => `${line}\n`).join(''));
}

function settleDocument(ledger: Ledger, versions: Versions): YamlDocument | undefined {
  const survivor = (versions.local ?? versions.upstream) as Doc;
  const isData = survivor.content !== undefined;
  const verdict = ledger.settle(topicOf(versions), {
    kind: isData ? 'resource' : 'comment',
    values: mapSides(versions, (doc) => (isData ? doc?.content : doc?.document.text.trim())),
    sides: mapSides(versions, (doc) => ({
      present: doc !== undefined,
      text: doc ? standalone(doc.document).text : '',
      place: doc ? placeOf(doc) : null,
    })),
    canType: isData ? 'yaml' : null,
  });
  if ('take' in verdict) return versions[verdict.take === 'upstream' ? 'upstream' : 'local']?.document;
  const typed = typedDocument(verdict);
  if (typed?.value === undefined) return undefined;
  const lacking = ['apiVersion', 'kind'].find((key) => !isMap(typed.value) || getField(typed.value, key) === undefined);
  if (survivor.label !== null && lacking) verdict.refuse(`A resource needs \`${lacking}\`. Type the whole resource`, 1);
  return isJsonPath(survivor.file) && !survivor.list ? editDocument(survivor.document, typed.value) : typed;
}
