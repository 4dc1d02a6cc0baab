import { Button } from '@mantine/core';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { ControlObject } from '@veranda/api';
import { stringAt } from '@veranda/krm';
import { type ReactNode, useEffect, useMemo } from 'react';
import { apiQuery } from '../../api/queries';
import { PolicyStanding, usePoliciesOf } from '../../policies/policy-effect';
import { ActionButton, Notice, QueryState, Tag } from '../../ui';
import { MissingPage } from '../../ui/page';
import { useTabText } from '../../ui/stored-map';
import { onlyDocument } from '../form/use-object-form';
import { removalOf } from '../kinds';
import { PorchStanding } from '../porch-standing';
import { listOf, useHome } from '../use-home';
import { useObjectDenial } from '../use-object-denial';
import { DeleteDialog } from './delete-dialog';
import { Dependants } from './dependants';
import { type Edit, rebased, unapplied } from './rebase';
import { newObjectKey, newObjects, objectEdits } from './typed-objects';
import { Workbench } from './workbench';

const route = getRouteApi('/objects/$kind/$name');

export function ObjectPage(): ReactNode {
  const params = route.useParams();
  const object = useQuery(apiQuery('GET /objects/:kind/:name', { params, query: { cluster: useHome() } }));
  const isGone = object.error?.document.status === 404;
  if (isGone && !object.data)
    return <Missing objectKey={`${params.kind}/${params.name}`}>{object.error?.message}</Missing>;
  return <QueryState query={object}>{(found) => <StoredObject object={found} isGone={isGone} />}</QueryState>;
}

function Missing({ objectKey, children }: { objectKey: string; children: ReactNode }): ReactNode {
  const cluster = useHome();
  const navigate = route.useNavigate();
  const key = `${objectKey} ${cluster}`;
  const edit = useTabText(objectEdits, key);
  const reopen = (): void => {
    const newKey = newObjectKey({ cluster });
    newObjects.set(newKey, [newObjects.get(newKey), edit?.text].filter(Boolean).join('\n---\n'));
    objectEdits.set(key, undefined);
    void navigate({ to: '/objects/new', search: { cluster } });
  };
  return (
    <MissingPage title="Object not found" action={edit && <Button onClick={reopen}>Open your unapplied edit</Button>}>
      {children}
    </MissingPage>
  );
}

function StoredObject({ object, isGone }: { object: ControlObject; isGone: boolean }): ReactNode {
  const { as: view = 'form', action, cluster } = route.useSearch();
  const navigate = route.useNavigate();
  const queryClient = useQueryClient();
  const key = `${object.key} ${cluster}`;
  const kept = useTabText(objectEdits, key);
  const setEdit = (next: Edit | undefined): void => objectEdits.set(key, next);
  const forget = (): void => setEdit(undefined);
  const edit = useMemo(() => kept && unapplied(kept, object.yaml), [kept, object.yaml]);
  useEffect(() => {
    if (kept && !edit) forget();
  });
  const isStale = edit !== undefined && edit.base !== object.yaml;
  const onApplied = async (yaml: string): Promise<void> => {
    // First, or the page would show the old text for a moment.
    await queryClient.invalidateQueries({ queryKey: ['GET /objects/:kind/:name'] });
    const { text } = objectEdits.get(key) ?? { text: yaml };
    // What was typed while the answer was on its way stays, as an edit of what was applied.
    setEdit(text === yaml ? undefined : { base: yaml, text });
  };
  const ask = (next?: 'delete'): unknown => navigate({ search: (old) => ({ ...old, action: next }), replace: true });

  const value = useMemo(() => onlyDocument(object.yaml)?.part.document.value, [object.yaml]);
  const repositoryAt = (end: string): string | undefined => stringAt(value, 'spec', end, 'repo');
  const isOfPolicy = usePoliciesOf([object.key]).length > 0 && !cluster;
  const denied = useObjectDenial(isOfPolicy ? 'policy' : object.role, {
    upstream: repositoryAt('upstream'),
    downstream: repositoryAt('downstream'),
  });

  const notices = (
    <>
      {isGone && (
        <Notice banner tone="warn" title="Someone deleted this.">
          Applying an edit creates it again.
        </Notice>
      )}
      {isStale && (
        <Notice
          banner
          tone="warn"
          title="Someone changed this after you began."
          action={
            <Button variant="default" onClick={() => setEdit(rebased(edit, object.yaml))}>
              Merge their change
            </Button>
          }
        />
      )}
      {!isStale && edit?.overrides?.length ? (
        <Notice banner tone="warn" title="You both changed the same thing, and your side was kept.">
          <ul>
            {edit.overrides.map((override) => (
              <li key={override}>{override}</li>
            ))}
          </ul>
        </Notice>
      ) : null}
    </>
  );
  return (
    <>
      <Workbench
        title={object.name}
        listedAs={object.role}
        stored={isGone ? undefined : object}
        beside={<Tag>{object.kind}</Tag>}
        actions={
          <ActionButton variant="default" disabledReason={denied} onClick={() => ask('delete')}>
            {removalOf(object.role)}
          </ActionButton>
        }
        notices={notices}
        denied={denied}
        view={view}
        text={edit?.text ?? object.yaml}
        isEdited={edit !== undefined}
        onChange={(text) => setEdit({ base: object.yaml, ...edit, text })}
        onDiscard={() => {
          forget();
          return () => setEdit(edit);
        }}
        onApplied={onApplied}
        objection={() => isStale && 'Merge their change first, or discard yours.'}
        idle={
          cluster ? (
            <PorchStanding object={object} />
          ) : isOfPolicy && object.variants === 0 ? (
            <PolicyStanding objectKey={object.key} />
          ) : (
            <Dependants object={object} />
          )
        }
      />
      {action === 'delete' && !denied && (
        <DeleteDialog
          object={object}
          onClose={() => ask()}
          onDeleted={() => navigate(listOf(object.role, cluster).link).then(forget)}
        />
      )}
    </>
  );
}
