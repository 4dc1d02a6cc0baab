import type { Change, ChangeSummary } from '@veranda/api';
import { shortImage } from '../catalog/short-image';
import { showValue } from '../ui/changes/values';
import { countOf } from '../ui/words';

/** One change in a few words, such as `replicas`, `2` and `4`. */
export interface ChangeWords {
  readonly subject: string;
  readonly before?: string;
  readonly after?: string;
  /** For one whose values are not shown. */
  readonly verb?: Change['change'];
}

export function wordsOfChange({
  file,
  resource,
  path,
  change,
  before,
  after,
  secret,
  typeChanged,
}: Change): ChangeWords {
  if (path.length === 0) return { subject: resource ?? file, verb: change };
  const subject = fieldName(path);
  if (secret || after === undefined || change === 'reordered' || typeof path.at(-1) !== 'string')
    return { subject, verb: change };
  // Quotes only where they are the change, or there would be nothing to see.
  const show = (value: unknown): string => (typeChanged || value === '' ? showValue(value) : String(value));
  if (before === undefined) return { subject, after: show(after) };
  if (path.at(-1) === 'image' && typeof before === 'string' && typeof after === 'string')
    return imageWords(before, after);
  return { subject, before: show(before), after: show(after) };
}

/** What is left to say after the changes that are shown. */
export function scopeOf({ changes, total, resources, files, targets }: ChangeSummary): string {
  const named = changes.find(({ path }) => path.length > 0)?.resource;
  const where = resources > 1 ? countOf(resources, 'resource') : named;
  return [
    total === 0 && (files > 0 ? `${countOf(files, 'file')} edited, and no value changed` : 'Nothing has changed'),
    total > changes.length && `${(total - changes.length).toLocaleString('en')} more`,
    where,
    targets !== null && files > 0 && (targets > 0 ? countOf(targets, 'target') : 'no target'),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Keys that say little without the one above them. */
const VAGUE = /^(name|value|key|type|path|port|cpu|memory|storage|enabled|tag|version)$/;

function fieldName(path: Change['path']): string {
  const names = path.map((step) => (typeof step === 'string' ? step : Object.values(step).map(showValue).join(' ')));
  const [holder, last = ''] = [names.at(-2), names.at(-1)];
  if (holder === undefined) return last;
  if (typeof path.at(-1) !== 'string') return `${holder}[${last}]`;
  if (last === 'value' && typeof path.at(-2) !== 'string') return holder;
  return VAGUE.test(last) || /^(labels|annotations)$/.test(holder) ? `${holder}.${last}` : last;
}

/** Only the tags, if nothing else differs. A move to another registry must not look like none. */
function imageWords(before: string, after: string): ChangeWords {
  const nameOf = (image: string): string => image.replace(/(:[^/:@]+)?(@.*)?$/, '');
  if (nameOf(before) !== nameOf(after)) return { subject: 'image', before, after };
  const subject = shortImage(nameOf(after));
  const tagOf = (image: string): string => shortImage(image).slice(subject.length).replace(/^:/, '') || 'latest';
  return { subject, before: tagOf(before), after: tagOf(after) };
}
