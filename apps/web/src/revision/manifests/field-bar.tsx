import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { MASKED, type Revision } from '@veranda/api';
import { isScalar, parseDocument, visitEntries } from '@veranda/krm';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../../api/queries';
import { FileLink } from '../../catalog/file-link';
import { useDenied } from '../../catalog/use-repositories';
import type { EditorView } from '../../monaco/code-editor';
import { useCursorLine } from '../../monaco/use-cursor-line';
import { ActionButton, useShortcuts } from '../../ui';
import { useHasUnsavedEdits } from '../../unsaved/use-has-unsaved-edits';
import { FieldDialog } from './field-dialog';
import classes from './manifests.module.css';

interface Props {
  readonly revision: Revision;
  readonly target: string;
  readonly view: EditorView | null;
}

const PAUSE_MILLISECONDS = 150;

/** The built field under the cursor: where it is set, and the way to change it. */
export function FieldBar({ revision, target, view }: Props): ReactNode {
  const { id, version, lifecycle } = revision;
  const navigate = useNavigate();
  const cursor = useCursorLine(view) ?? 1;
  const [line] = useDebouncedValue(cursor, PAUSE_MILLISECONDS);
  const [isChanging, setChanging] = useState(false);
  const request = { params: { id }, query: { target, line } };
  const query = useQuery({ ...apiQuery('GET /revisions/:id/targets/field', request), enabled: line > 1, gcTime: 0 });
  const found = line === cursor ? query.data : undefined;
  const [origin] = found?.origins ?? [];
  const hasUnsavedEdits = useHasUnsavedEdits(id);
  const blocker =
    useDenied(revision.repository).save ??
    (lifecycle !== 'Draft'
      ? 'Only a draft can be changed. Start a new revision.'
      : hasUnsavedEdits && 'Save your edits first.');
  const goToOrigin = (): unknown =>
    navigate({ to: '/revisions/$id/files', params: { id }, search: { path: origin?.file, line: origin?.line } });
  useShortcuts('Manifests', [
    { keys: 'alt+o', label: 'Go to where the field is set', enabled: origin !== undefined, run: goToOrigin },
    {
      keys: 'alt+e',
      label: 'Change the field',
      enabled: found !== undefined && !blocker,
      run: () => setChanging(true),
    },
  ]);
  return (
    <section aria-label="Field" className={classes.field}>
      {found ? (
        <>
          <p>
            <code>{found.field}</code> <small>{origin ? 'is set in' : 'is set outside this repository'}</small>
            {found.origins.slice(0, 3).map((place) => (
              <FileLink key={`${place.file}:${place.line}`} revisionId={id} {...place} />
            ))}
          </p>
          <ActionButton variant="default" disabledReason={blocker} onClick={() => setChanging(true)}>
            Change
          </ActionButton>
        </>
      ) : (
        <small>
          {(line === cursor && query.error?.message) || 'Click a field to see where it is set, or to change it.'}
        </small>
      )}
      {isChanging && found && (
        <FieldDialog
          id={id}
          field={{ version, target, line }}
          name={found.field}
          written={valueOnLine(view, line)}
          onClose={() => setChanging(false)}
        />
      )}
    </section>
  );
}

/** Empty for a secret that is masked. */
function valueOnLine(view: EditorView | null, line: number): string {
  let found = '';
  visitEntries(parseDocument(view?.model.getLineContent(line) ?? ''), ({ node: { value } }) => {
    if (isScalar(value) && value !== MASKED) found = String(value);
  });
  return found;
}
