import { TagsInput } from '@mantine/core';
import { listAt } from '@veranda/krm';
import type { ReactNode } from 'react';
import { FunctionFields } from './function-fields';
import { InjectorFields } from './injector-fields';
import { ChoiceField } from './inputs';
import { Columns, Section } from './layout';
import { ComputedRows, MapRows } from './map-rows';
import type { FieldProps } from './use-object-form';

const ADOPTION = { adoptNone: 'Leave it, and stall', adoptExisting: 'Adopt it' };
const DELETION = { delete: 'Delete its package', orphan: 'Orphan its package' };

/** How a package departs from its blueprint: in a variant's spec, or in the template of a set's target. */
export function VariationFields({ form, path, isTemplate }: FieldProps & { isTemplate?: boolean }): ReactNode {
  const at = (...steps: string[]): FieldProps => ({ form, path: [...path, ...steps] });
  const removals = at('packageContext', 'removeKeys').path;
  return (
    <>
      <Section title="Context" about="Keys of the package's context, which its functions read.">
        <MapRows {...at('packageContext', 'data')} noun="key" />
        {isTemplate && <ComputedRows {...at('packageContext', 'dataExprs')} noun="computed key" />}
      </Section>
      <TagsInput
        size="xs"
        mt={-8}
        label="Context keys to remove"
        value={listAt(form.document.value, ...removals).map(String)}
        onChange={(keys) => (keys.length > 0 ? form.set(removals, keys) : form.remove(removals))}
      />
      <InjectorFields {...at('injectors')} isTemplate={isTemplate} />
      <FunctionFields {...at('pipeline')} isTemplate={isTemplate} />
      <Section title="Labels" about="To filter the fleet by. They are not written into the package.">
        <MapRows {...at('labels')} noun="label" />
        {isTemplate && <ComputedRows {...at('labelExprs')} noun="computed label" />}
      </Section>
      <Section title="Policies">
        <Columns>
          <ChoiceField {...at('adoptionPolicy')} label="If the package exists already" choices={ADOPTION} />
          <ChoiceField {...at('deletionPolicy')} label="When the variant goes" choices={DELETION} />
        </Columns>
      </Section>
    </>
  );
}
