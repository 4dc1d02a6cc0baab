import { useQuery } from '@tanstack/react-query';
import { getRouteApi } from '@tanstack/react-router';
import type { AnswerOf, ObjectPlan } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { EmptyState, QueryState } from '../../ui';
import { useTabText } from '../../ui/stored-map';
import { type NewKind, roleOf, splitKey } from '../kinds';
import { listOf } from '../use-home';
import { useObjectDenial } from '../use-object-denial';
import { starterYaml } from './starters';
import { newObjectKey, newObjects, objectEdits } from './typed-objects';
import { Workbench } from './workbench';

const route = getRouteApi('/objects/new');

const TITLES: Record<NewKind, string> = {
  PackageVariant: 'New variant',
  PackageVariantSet: 'New set',
  ConfigMap: 'New injection source',
  Repository: 'Register from YAML',
  ValidatingAdmissionPolicy: 'New policy',
};

export function NewObjectPage(): ReactNode {
  const { kind, from = '', starter } = route.useSearch();
  const policies = useQuery({ ...apiQuery('GET /policies', {}), enabled: starter !== undefined });
  const upstream = useQuery({ ...apiQuery('GET /revisions/:id', { params: { id: from } }), enabled: from !== '' });
  if (starter) {
    const textIn = ({ starters }: AnswerOf<'GET /policies'>): string =>
      starters.find(({ name }) => name === starter)?.text ?? starterYaml(kind, undefined);
    return <QueryState query={policies}>{(found) => <NewObject starter={textIn(found)} />}</QueryState>;
  }
  if (!from) return <NewObject starter={starterYaml(kind, undefined)} />;
  return <QueryState query={upstream}>{(revision) => <NewObject starter={starterYaml(kind, revision)} />}</QueryState>;
}

function NewObject({ starter }: { starter: string }): ReactNode {
  const { kind, starter: policy, from = policy, as: view, cluster } = route.useSearch();
  const navigate = route.useNavigate();
  const key = newObjectKey({ kind, from, cluster });
  const typed = useTabText(newObjects, key);
  const setTyped = (text: string | undefined): void => newObjects.set(key, text === starter ? undefined : text);
  const role = roleOf(kind ?? 'PackageVariant');
  const isForOne = kind !== undefined && kind !== 'Repository';
  const show = async (yaml: string, { objects }: ObjectPlan): Promise<void> => {
    const applied = objects.map(({ key }) => splitKey(key));
    const [first] = applied;
    const isRepositories = applied.every((object) => object.kind === 'Repository');
    const isOne = first && applied.length === 1 && !isRepositories;
    // What was typed while the answer was on its way goes on as an edit of the object, or else stays here.
    const text = newObjects.get(key) ?? yaml;
    if (text !== yaml && !isOne) return;
    if (text !== yaml) objectEdits.set(`${objects[0]?.key} ${cluster}`, { base: yaml, text });
    if (isOne) await navigate({ to: '/objects/$kind/$name', params: first, search: { cluster } });
    else
      await navigate(
        listOf(
          isRepositories ? 'repository' : applied.some((it) => roleOf(it.kind) === 'policy') ? 'policy' : 'variant',
          cluster,
        ).link,
      );
    setTyped(undefined);
  };
  const denied = useObjectDenial(role);
  return (
    <Workbench
      title={kind ? TITLES[kind] : 'Apply YAML'}
      listedAs={role}
      denied={denied}
      view={view ?? (isForOne ? 'form' : 'yaml')}
      text={typed ?? starter}
      isEdited={typed !== undefined && typed !== starter}
      isReady={role === 'policy'}
      onChange={setTyped}
      onDiscard={() => {
        setTyped(undefined);
        return () => setTyped(typed);
      }}
      onApplied={show}
      objection={({ objects: [first] }) =>
        isForOne && first && first.action !== 'create' && `${first.key} exists. Choose another name, or edit that one.`
      }
      idle={
        <EmptyState title="The plan appears here">
          It shows what would be created, changed and deleted. Nothing is written until you apply it.
        </EmptyState>
      }
    />
  );
}
