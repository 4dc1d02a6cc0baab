import { entryAt, type FieldPath, formatPath, lineCommentOf, visitEntries, type YamlDocument } from '@veranda/krm';
import { FunctionError, type Item } from './contract';

/** Sets the comment on a field's line. Flow collections around the field become blocks, to give it a line. */
export function putLineComment(item: Item, path: FieldPath, text: string): void {
  if (/[\r\n]/.test(text)) {
    throw new FunctionError(`The comment for \`${formatPath(path)}\` has several lines. Use one.`, item.at(...path));
  }
  if (item.path?.endsWith('.json')) return;
  const lineComment = `# ${text}`;
  const entry = entryAt(item.document, path);
  if (entry && lineCommentOf(entry) === lineComment.trimEnd()) return;
  for (const depth of path.keys()) item.present({ path: path.slice(0, depth), block: true });
  item.present({ path, lineComment, block: true });
}

export function lineComments(document: YamlDocument): { path: FieldPath; lineComment: string }[] {
  const comments: { path: FieldPath; lineComment: string }[] = [];
  visitEntries(document, (entry, path) => {
    const lineComment = lineCommentOf(entry);
    if (lineComment !== '') comments.push({ path, lineComment });
  });
  return comments;
}
