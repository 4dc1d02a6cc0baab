import {
  editResource,
  type FieldPath,
  type Files,
  identityOf,
  isEncryptedResource,
  type Resource,
  readPackage,
  replaceResources,
  sameValue,
  type ValueMap,
  VerandaError,
} from '@veranda/krm';
import type { Renderer } from '@veranda/render';
import { z } from 'zod';

export interface Applied {
  readonly files: Files;
  /** Whether the files hold what the edit is about, changed or not. */
  readonly isMatched: boolean;
  readonly notes: readonly string[];
}

/** A row of the table of edits. */
export interface EditKind<Spec> {
  readonly schema: z.ZodType<Spec>;
  /** It quotes no value that could be secret. Refuses an edit that could only fail everywhere. */
  titleOf(spec: Spec): string;
  /** The files are a package's, or a target's output, which then tells what that should become. */
  apply(spec: Spec, files: Files, render: Renderer): Applied | Promise<Applied>;
  /**
   * `files`: it is about a kpt package as it is written. `output`: about what is deployed, without what charts make.
   * `charts`: with that. `declarations`: about the objects that name charts.
   */
  readonly subject: 'files' | 'output' | 'charts' | 'declarations';
  /** The same edit as kustomize would say it. */
  inKustomization?(spec: Spec, kustomization: ValueMap): void;
  /** Whether a field may change with those that it names, because they share a value. By default any may. */
  tolerates?(spec: Spec, path: FieldPath): boolean;
}

/** Narrows an edit to some resources. */
export const resourceFilter = z.object({ kind: z.string().optional(), name: z.string().optional() });

export function passes({ kind, name }: z.infer<typeof resourceFilter>, resource: ValueMap): boolean {
  const own = identityOf(resource);
  return (!kind || own.kind === kind) && (!name || own.name === name);
}

/** `change` gives a resource's new value, or undefined if the edit is not about it. */
export function changeResources(
  files: Files,
  change: (value: ValueMap, resource: Resource) => ValueMap | undefined,
  among: (resources: readonly Resource[]) => readonly Resource[] = (all) => all,
): Applied {
  const matches = among(readPackage(files).resources).flatMap((resource) => {
    const value = change(resource.value, resource);
    return value ? { resource, value } : [];
  });
  const changed = matches.filter(({ resource, value }) => !sameValue(resource.value, value));
  const plain = changed.filter(({ resource }) => !isEncryptedResource(resource));
  return {
    files: replaceResources(
      files,
      plain.map(({ resource, value }) => [resource, editResource(resource.document, value)]),
    ),
    isMatched: matches.length > 0,
    notes: plain.length < changed.length ? [ENCRYPTED] : [],
  };
}

export const ENCRYPTED = 'What is encrypted with SOPS is left as it is.';

export function badEdit(message: string): VerandaError {
  return new VerandaError('invalid', 'bad-edit', message);
}

export function cannotEdit(message: string): VerandaError {
  return new VerandaError('invalid', 'cannot-edit', message);
}
