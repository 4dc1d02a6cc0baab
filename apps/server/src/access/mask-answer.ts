import { type Change, type Conflict, maskedChange, maskedConflict, type RenderReport } from '@veranda/api';
import type { FoundSecrets } from '@veranda/workflow';
import { Secrets } from '@veranda/workflow/secrets';

/** Links and logic depend on these, and none can quote a file. Any other text is searched for copies. */
const NAMES = new Set(
  'id version repository package workspace lifecycle kind code file variant revision overlay state status stage action outcome severity mode reason path folder change strategy take'.split(
    ' ',
  ),
);
const MESSAGES = new Set(
  'message summary details log failure notes error warnings refusal problem notices label unverified value'.split(' '),
);

/** An answer of any shape, as someone gets it who may not see these secrets. */
export function maskAnswer<T>(answer: T, found: FoundSecrets): T {
  const secrets = new Secrets(found);
  const mask = (value: unknown, key = ''): unknown => {
    if (key === 'refusals')
      return Object.fromEntries(
        Object.entries(value ?? {}).map(([action, reason]) => [action, mask(reason, 'refusal')]),
      );
    if (typeof value === 'string') {
      if (key === 'yaml') return secrets.text('', value);
      if (NAMES.has(key)) return value;
      if (MESSAGES.has(key)) return secrets.message(value);
      const isFile = key === 'text' || key === 'masked' || value.includes('\n');
      return secrets.withoutCopies(isFile ? secrets.withoutFilled(value) : value);
    }
    if (Array.isArray(value)) return value.map((item) => mask(item, key));
    if (typeof value !== 'object' || value === null) return value;
    if ('typeChanged' in value) return maskChange(value as Change, secrets);
    if ('signature' in value) return maskConflict(value as Conflict, secrets);
    // A fix may quote the file, and only an author can apply it.
    const { fix: _fix, ...fields } = value as Record<string, unknown>;
    if (typeof fields.masked === 'string') fields.text = fields.masked;
    return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, mask(field, name)]));
  };
  return mask(answer) as T;
}

export function maskRenderReport({ changed, steps, ...report }: RenderReport, found: FoundSecrets): RenderReport {
  const secrets = new Secrets(found);
  const mask = (path: string, text: string | null): string | null => text && secrets.text(path, text);
  const maskedSteps = steps.map((step) => ({
    ...step,
    changes: step.changes.map(({ file, before, after }) => ({
      file,
      before: mask(file, before),
      after: mask(file, after),
    })),
  }));
  return {
    ...maskAnswer({ ...report, steps: maskedSteps }, found),
    changed: Object.fromEntries(Object.entries(changed).map(([path, text]) => [path, mask(path, text)])),
  };
}

function maskChange(change: Change, secrets: Secrets): Change {
  const isSecret = change.secret || secrets.areIn(change, [change.before, change.after]);
  return { ...(isSecret ? maskedChange(change) : change), ...pathOf(change, secrets) };
}

function maskConflict(conflict: Conflict, secrets: Secrets): Conflict {
  const { secret, base, upstream, local, held, resolution, summary } = conflict;
  const shown =
    secret || secrets.areIn(conflict, [base, upstream, local, held, resolution]) ? maskedConflict(conflict) : conflict;
  return { ...shown, ...pathOf(conflict, secrets), summary: secrets.message(summary) };
}

/** The entry of a plain list is known by its value. */
function pathOf({ path, field }: Change | Conflict, secrets: Secrets): Pick<Change, 'path' | 'field'> {
  const step = (keys: Record<string, unknown>): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(keys).map(([key, it]) => [key, typeof it === 'string' ? secrets.message(it) : it]),
    );
  return { field: secrets.withoutCopies(field), path: path.map((it) => (typeof it === 'string' ? it : step(it))) };
}
