import { Button } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { ControlObject } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { PorchStanding } from '../../clusters/porch-standing';
import { Notice, QueryState, Tag } from '../../ui';
import { MissingPage } from '../../ui/page';
import { removalOf } from '../kinds';
import { listOf, useHome } from '../use-home';
import { DeleteDialog } from './delete-dialog';
import { Dependants } from './dependants';
import { type Edit, rebased } from './rebase';
import { Workbench } from './workbench';

const route = getRouteApi('/objects/$kind/$name');

export function ObjectPage(): ReactNode {
  const params = route.useParams();
  const object = useQuery(apiQuery('GET /objects/:kind/:name', { params, query: { cluster: useHome() } }));
  const isGone = object.error?.document.status === 404;
  if (isGone && !object.data) return <MissingPage title="Object not found">{object.error?.message}</MissingPage>;
  return <QueryState query={object}>{(found) => <StoredObject object={found} isGone={isGone} />}</QueryState>;
}

function StoredObject({ object, isGone }: { object: ControlObject; isGone: boolean }): ReactNode {
  const { as: view = 'form', action, cluster } = route.useSearch();
  const navigate = route.useNavigate();
  const [kept, setEdit, forget] = useSessionStorage<Edit | undefined>({
    key: `veranda.object ${object.key} ${cluster}`,
    getInitialValueInEffect: false,
  });
  const edit = kept && kept.text !== kept.base && kept.text !== object.yaml ? kept : undefined;
  const isStale = edit !== undefined && edit.base !== object.yaml;
  const ask = (next?: 'delete'): unknown => navigate({ search: (old) => ({ ...old, action: next }), replace: true });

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
          <Button variant="default" onClick={() => ask('delete')}>
            {removalOf(object.role)}
          </Button>
        }
        notices={notices}
        view={view}
        text={edit?.text ?? object.yaml}
        isEdited={edit !== undefined}
        onChange={(text) => setEdit({ base: object.yaml, ...edit, text })}
        onDiscard={forget}
        objection={() => isStale && 'Merge their change first, or discard yours.'}
        idle={cluster ? <PorchStanding object={object} /> : <Dependants object={object} />}
      />
      {action === 'delete' && (
        <DeleteDialog
          object={object}
          onClose={() => ask()}
          onDeleted={() => navigate(listOf(object.role, cluster).link).then(forget)}
        />
      )}
    </>
  );
}
