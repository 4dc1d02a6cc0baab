import { useQuery } from '@tanstack/react-query';
import type { Revision } from '@veranda/api';
import { annotationOf, filesFromTexts, identityLabel, identityOf, readPackage } from '@veranda/krm';
import { type ReactNode, useMemo } from 'react';
import { apiQuery } from '../../api/queries';
import { revisionTitle } from '../../ui';
import { ComputableField, TextField } from './inputs';
import { Rows, Section } from './layout';
import { useUpstream } from './upstream-fields';
import type { FieldProps } from './use-object-form';

const POINT = 'kpt.dev/config-injection';

export function InjectorFields({ form, path, isTemplate }: FieldProps & { isTemplate?: boolean }): ReactNode {
  const sources = useQuery(apiQuery('GET /objects', { query: { role: 'source', limit: 1000 } })).data?.items ?? [];
  const points = useInjectionPoints(useUpstream(form.valueAt(['spec', 'upstream'])).chosen);
  const source = { form, label: 'Source', placeholder: 'Source', hidesLabel: true };
  const names = sources.map(({ name }) => name);
  return (
    <Section title="Injectors" about={`Each injection point takes the first source of its kind. ${points}`}>
      <Rows form={form} path={path} noun="injector" blank={{ name: '' }} isOrdered>
        {(row) => (
          <>
            <TextField
              {...{ form, path: [...row, 'kind'], label: 'Kind', hidesLabel: true, optional: true }}
              placeholder="Any kind"
              suggestions={sources.map(({ kind }) => kind)}
            />
            {isTemplate ? (
              <ComputableField {...source} path={row} field="name" suggestions={names} example="target.name" />
            ) : (
              <TextField {...source} path={[...row, 'name']} suggestions={names} />
            )}
          </>
        )}
      </Rows>
    </Section>
  );
}

/** A sentence on what the blueprint offers to fill. */
function useInjectionPoints(upstream: Revision | undefined): string {
  const { data } = useQuery({
    ...apiQuery('GET /revisions/:id/files', { params: { id: upstream?.id ?? '' } }),
    enabled: upstream !== undefined,
  });
  const points = useMemo(
    () =>
      readPackage(filesFromTexts(data?.files ?? {})).resources.flatMap(({ value }) => {
        const need = annotationOf(value, POINT);
        return need ? `${identityLabel(identityOf(value))} (${need})` : [];
      }),
    [data],
  );
  return upstream && data ? `${revisionTitle(upstream)} has ${points.join(', ') || 'none'}.` : '';
}
