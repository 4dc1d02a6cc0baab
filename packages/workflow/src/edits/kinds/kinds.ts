import type { Files } from '@veranda/krm';
import type { Renderer } from '@veranda/render';
import { z } from 'zod';
import { chartEdit } from './chart';
import { copiedFieldsEdit } from './copied-fields';
import { fieldEdit } from './field';
import { functionEdit, scriptEdit } from './function';
import { functionVersionEdit } from './function-version';
import { imageEdit } from './image';
import type { Applied, EditKind } from './kind';
import { metadataEdit } from './metadata';
import { setterEdit } from './setter';

/** The edits that can be said in a request. To add one, write its module and name it here. */
const KINDS = {
  image: imageEdit,
  chart: chartEdit,
  setter: setterEdit,
  field: fieldEdit,
  label: metadataEdit('label'),
  annotation: metadataEdit('annotation'),
  functionVersion: functionVersionEdit,
  function: functionEdit,
  script: scriptEdit,
};

type Name = keyof typeof KINDS;

/** A request has one of these. */
export const editFields = Object.fromEntries(
  Object.entries(KINDS).map(([name, { schema }]) => [name, z.optional(schema)]),
) as {
  [Key in Name]: z.ZodOptional<(typeof KINDS)[Key]['schema']>;
};

/** It is plain data, so that a task can be given it. */
export interface Edit {
  readonly name: Name | 'copiedFields';
  readonly spec: unknown;
}

export function editsIn(request: Partial<Record<Name, unknown>>): Edit[] {
  return (Object.keys(KINDS) as Name[]).flatMap((name) => (request[name] ? { name, spec: request[name] } : []));
}

export function kindOf({ name }: Edit): EditKind<unknown> {
  return name === 'copiedFields' ? copiedFieldsEdit : KINDS[name];
}

export async function applyEdit(render: Renderer, edit: Edit, files: Files): Promise<Applied> {
  return kindOf(edit).apply(edit.spec, files, render);
}
