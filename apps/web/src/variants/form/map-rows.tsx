import { type FieldPath, mapAt } from '@veranda/krm';
import { type ReactNode, useState } from 'react';
import { fieldId, focusSoon } from '../../forms/fields/field-ids';
import { RemoveButton } from '../../forms/fields/item-buttons';
import { NameInput } from '../../ui/name-input';
import classes from './form.module.css';
import { ComputableField, TextField } from './inputs';
import { AddButton, Columns, Rows } from './layout';
import type { FieldProps } from './use-object-form';

/** A map of strings, a row for each entry. */
export function MapRows({ form, path, noun }: FieldProps & { noun: string }): ReactNode {
  const entries = Object.entries(mapAt(form.document.value, ...path) ?? {});
  const keys = entries.map(([key]) => key);
  const keyId = (index: number): string => fieldId(form, [...path, index], 'key');
  const rename = (from: string, to: string): void =>
    form.set(path, Object.fromEntries(entries.map(([key, value]) => [key === from ? to : key, value])));
  const add = (): void => {
    if (!keys.includes('')) form.set([...path, ''], '');
    focusSoon(keyId(keys.includes('') ? keys.indexOf('') : keys.length));
  };
  return (
    <>
      {[...keys.entries()].map(([index, key]) => {
        const entry: FieldPath = [...path, key];
        return (
          <div key={index} className={classes.row}>
            <Columns>
              <KeyInput id={keyId(index)} name={key} taken={keys} onRename={(to) => rename(key, to)} />
              <TextField form={form} path={entry} label={`Value of ${key}`} placeholder="Value" hidesLabel />
            </Columns>
            <RemoveButton form={form} path={entry} label={`${noun} ${key}`} />
          </div>
        );
      })}
      <AddButton id={fieldId(form, path, 'add')} onClick={add}>{`Add ${noun}`}</AddButton>
    </>
  );
}

/** The entries that a template works out for each target. */
export function ComputedRows({ form, path, noun }: FieldProps & { noun: string }): ReactNode {
  return (
    <Rows form={form} path={path} noun={noun} blank={{ key: '', valueExpr: '' }}>
      {(row) => {
        const entry = { form, path: row, hidesLabel: true };
        return (
          <>
            <ComputableField {...entry} field="key" label="Key" placeholder="Key" example="target.name" />
            <ComputableField {...entry} field="value" label="Value" example="repository.labels.region" />
          </>
        );
      }}
    </Rows>
  );
}

interface KeyProps {
  readonly id: string;
  readonly name: string;
  readonly taken: readonly string[];
  readonly onRename: (name: string) => void;
}

/** Renames once the typing ends: on its way, a key may equal another, and would overwrite it. */
function KeyInput({ id, name, taken, onRename }: KeyProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const isTaken = typed !== undefined && typed !== name && taken.includes(typed);
  const finish = (): void => {
    if (isTaken) return;
    if (typed !== undefined && typed !== name) onRename(typed);
    setTyped(undefined);
  };
  return (
    <NameInput
      id={id}
      size="xs"
      aria-label="Key"
      placeholder="Key"
      error={isTaken && 'Another row has this key.'}
      value={typed ?? name}
      onChange={setTyped}
      onBlur={finish}
      onKeyDown={({ key }) => key === 'Enter' && finish()}
    />
  );
}
