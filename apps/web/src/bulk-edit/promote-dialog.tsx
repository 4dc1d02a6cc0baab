import { Select, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useQueries } from '@tanstack/react-query';
import { type AnswerOf, type Place, type Subject, subjectName } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../api/queries';
import { usePages } from '../api/use-pages';
import { ErrorAlert, Loading, Notice } from '../ui';
import { ChangeChoices, keyOfChange, toggled } from './change-choices';
import { PreviewDialog } from './preview-dialog';
import { countOfSubjects, placeOf } from './subjects';

interface Props {
  readonly subjects: readonly Subject[];
  readonly from?: Place;
  readonly onClose: () => void;
}

/** With more destinations, only the preview shows what the others get. */
const MOST_ASKED = 25;

const SINCE: Record<AnswerOf<'POST /promotions/changes'>['since']['reason'], string> = {
  promoted: 'since it was last promoted',
  present: 'since the last state that is there already',
  first: 'since both first existed',
};

export function PromoteDialog({ subjects, from: given, onClose }: Props): ReactNode {
  const [from, setFrom] = useState(given);
  const [left, setLeft] = useState<ReadonlySet<string>>(new Set());
  const asked = useQueries({
    queries: from
      ? subjects
          .slice(0, MOST_ASKED)
          .map((to) => apiQuery('POST /promotions/changes', { body: { from, to: placeOf(to) } }))
      : [],
  });
  const found = asked.flatMap(({ data }) => data ?? []);
  const [first] = found;
  const changes = [...new Map(found.flatMap((it) => it.changes).map((it) => [keyOfChange(it), it])).values()];
  const leave = changes
    .filter((it) => left.has(keyOfChange(it)))
    .map(({ file, resource, field }) => ({ file, resource, field }));
  const isLoading = asked.some(({ isPending }) => isPending);
  const isIdle = changes.length === 0 && subjects.length <= MOST_ASKED;
  const obstacle = !from
    ? 'Choose where it comes from.'
    : isLoading
      ? 'The changes are still loading.'
      : 'Nothing is waiting.';
  return (
    <PreviewDialog
      title={`Promote into ${subjects.length === 1 ? subjects.map(subjectName).join() : countOfSubjects(subjects)}`}
      subjects={subjects}
      edit={from && first && !isLoading && !isIdle ? { promote: { from, commit: first.commit, leave } } : obstacle}
      workspace="promote"
      splitsAtFirst
      onClose={onClose}
    >
      <Source subjects={subjects} value={from} onChange={setFrom} />
      <ErrorAlert error={asked.find(({ error }) => error)?.error} />
      {isLoading && <Loading />}
      {first && !isLoading && (
        <Text c="dimmed">
          {changes.length === 0 ? 'Nothing has changed there' : 'This has changed there'} {SINCE[first.since.reason]}{' '}
          (commit {first.since.commit.slice(0, 7)}).
          {changes.length > 0 &&
            ' What you untick stays behind for good. A clash with a value of their own becomes a conflict.'}
        </Text>
      )}
      {[...new Set(found.flatMap(({ notes }) => notes))].map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      <ChangeChoices
        changes={changes}
        isTicked={(it) => !left.has(keyOfChange(it))}
        onToggle={(it) => setLeft(toggled(left, it))}
      />
    </PreviewDialog>
  );
}

interface SourceProps extends Pick<Props, 'subjects'> {
  readonly value: Place | undefined;
  readonly onChange: (from: Place) => void;
}

/** A target for targets, and a package for packages. Those with the most alike name come first. */
function Source({ subjects, value, onChange }: SourceProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [q] = useDebouncedValue(value && typed === subjectName(value) ? '' : typed.replaceAll('/', ' '), 200);
  const pages = usePages(subjects.some(({ target }) => target) ? 'GET /targets' : 'GET /packages', { q, limit: 1000 });
  const taken = new Set(subjects.map(subjectName));
  const words = new Set(subjects.flatMap((it) => subjectName(it).split(/[/#]/)));
  const likenessOf = (name: string): number => name.split(/[/#]/).filter((word) => words.has(word)).length;
  const found = (pages.data?.pages ?? []).flatMap(({ items }) =>
    items.map(
      (it): Place => ({ repository: it.repository, package: it.package, target: 'name' in it ? it.name : undefined }),
    ),
  );
  const places = new Map([...found, ...(value ? [value] : [])].map((it) => [subjectName(it), it]));
  return (
    <Select
      label="From"
      placeholder="The environment that has the change"
      data-autofocus={!value || undefined}
      searchable
      limit={100}
      allowDeselect={false}
      nothingFoundMessage={pages.isPending ? 'Loading…' : 'Nothing matches'}
      data={[...places.keys()].filter((name) => !taken.has(name)).sort((a, b) => likenessOf(b) - likenessOf(a))}
      value={value ? subjectName(value) : null}
      onSearchChange={setTyped}
      onChange={(name) => {
        const place = places.get(name ?? '');
        if (place) onChange(place);
      }}
    />
  );
}
