import { Checkbox, Select } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import {
  baseNameOf,
  folderOf,
  isEncryptedFile,
  isKptfilePath,
  isKustomizationPath,
  joinPaths,
  listAt,
} from '@veranda/krm';
import { type ReactNode, useState } from 'react';
import { useWrite } from '../../api/use-write';
import { FormDialog } from '../../ui/form-dialog';
import { NameInput } from '../../ui/name-input';
import { newPathFault } from '../file-paths';
import { kindLabel } from '../language/schema-library';
import type { Place } from '../preview/locate';
import type { Workspace } from '../use-workspace';
import { withDocument, withValue } from './document-edits';
import { firstDocument } from './first-document';
import { starterResource, withResource } from './starter';
import { useLibrary } from './use-library';

interface Props {
  readonly workspace: Workspace;
  readonly folder: string;
  readonly onAdded: (place: Place) => void;
  readonly onClose: () => void;
}

export function NewResourceDialog({ workspace, folder, onAdded, onClose }: Props): ReactNode {
  const library = useLibrary(workspace.context);
  const kinds = useQuery({ queryKey: ['GET /kinds', { of: 'package' }], queryFn: () => library.kinds(), gcTime: 0 });
  const [label, setLabel] = useState<string | null>(null);
  const [name, setName] = useState('');
  const [typedPath, setPath] = useState<string>();
  const [listed, setListed] = useState(true);

  const kind = kinds.data?.find((kind) => kindLabel(kind) === label);
  const isKustomization = kind?.apiVersion.startsWith('kustomize.config.k8s.io/');
  const stem = [kind?.kind, name.trim()]
    .filter(Boolean)
    .join('-')
    .toLowerCase()
    .replace(/[^\w.]+/g, '-');
  const file = (typedPath ?? (stem && joinPaths(folder, `${isKustomization ? 'kustomization' : stem}.yaml`))).trim();
  const existing = Object.hasOwn(workspace.texts, file) ? workspace.texts[file] : undefined;
  const fault = pathFault(workspace, file, existing !== undefined);
  const kustomization = Object.keys(workspace.context).find(
    (path) => existing === undefined && isKustomizationPath(path) && folderOf(path) === folderOf(file),
  );

  const add = useWrite({
    mutationFn: async () => {
      if (!kind) return;
      const resource = starterResource(kind, { name: name.trim() }, await library.schemaOf(file, { ...kind }));
      const { text, line } = withResource(existing ?? '', resource);
      if (kustomization && listed) listResource(workspace, kustomization, file);
      workspace.write(file, text);
      onAdded({ file, line });
      onClose();
    },
  });

  return (
    <FormDialog
      title="New resource"
      submitLabel="Add"
      disabledReason={kind ? fault : 'Choose a kind first'}
      mutation={{ isPending: add.isPending, error: add.error ?? kinds.error }}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <Select
        label="Kind"
        description="Kubernetes' own, those of the CRDs in this package, and function configs."
        required
        withAsterisk={false}
        data-autofocus
        searchable
        selectFirstOptionOnChange
        nothingFoundMessage={kinds.isPending ? 'Loading' : 'No such kind'}
        data={kinds.data?.map(kindLabel).sort()}
        filter={({ options, search }) => bestFirst(options as { value: string; label: string }[], search)}
        value={label}
        onChange={setLabel}
      />
      <NameInput label="Name" required value={name} onChange={setName} />
      <NameInput
        label="File"
        description={existing === undefined ? 'A new file, or one to add it to.' : 'It goes at the end of this file.'}
        required
        value={typedPath ?? file}
        error={file && fault}
        onChange={setPath}
      />
      {kustomization && (
        <Checkbox label={`List it in ${kustomization}`} checked={listed} onChange={() => setListed(!listed)} />
      )}
    </FormDialog>
  );
}

function pathFault({ files, texts }: Workspace, file: string, exists: boolean): string | undefined {
  if (exists && isEncryptedFile(texts[file] ?? '')) return 'This file is encrypted with SOPS. Choose another.';
  if (exists && (isKptfilePath(file) || isKustomizationPath(file))) return 'This file can hold only one document.';
  if (!/\.ya?ml$/.test(file)) return 'The name must end in .yaml.';
  return exists ? undefined : newPathFault(files, file);
}

/** `Service` comes before `APIService`. */
function bestFirst<Option extends { label: string }>(options: Option[], search: string): Option[] {
  const position = ({ label }: Option): number => label.toLowerCase().indexOf(search.trim().toLowerCase());
  return options.filter((option) => position(option) >= 0).sort((a, b) => position(a) - position(b));
}

function listResource({ texts, write }: Workspace, kustomization: string, file: string): void {
  const found = firstDocument(texts, kustomization);
  if (!found) throw new Error(`${kustomization} is empty or not valid YAML. Fix it, or do not list the file.`);
  const { document } = found.part;
  const longer = withValue(document, ['resources', listAt(document.value, 'resources').length], baseNameOf(file));
  write(kustomization, withDocument(texts[kustomization] ?? '', found.index, longer));
}
