import { useNavigate } from '@tanstack/react-router';
import type { BodyOf } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { useApiMutation } from '../../api/queries';
import { useDenied } from '../../catalog/use-repositories';
import { notifyOverwritten } from '../../findings/overwritten';
import { FormDialog } from '../../ui/form-dialog';
import { NameInput } from '../../ui/name-input';

interface DraftDialogProps {
  readonly title: string;
  /** Its workspace is a suggestion, which the user may replace. */
  readonly draft: BodyOf<'POST /revisions'>;
  /** In the package `.`, a draft is an ordinary branch. */
  readonly isBranch?: boolean;
  /** The file to open in it. */
  readonly place?: { path: string; line?: number };
  readonly onClose: () => void;
  readonly children: ReactNode;
}

/** The last step of every way to make a draft: name its workspace, create it and open it. */
export function DraftDialog({ title, draft, isBranch, place, onClose, children }: DraftDialogProps): ReactNode {
  const navigate = useNavigate();
  const create = useApiMutation('POST /revisions', (created) => {
    notifyOverwritten(created);
    return navigate({ to: '/revisions/$id/files', params: { id: created.id }, search: place });
  });
  const denied = useDenied(draft.repository).create;
  const [typed, setTyped] = useState<string>();
  const workspace = typed ?? (create.isPending ? create.variables.body.workspace : draft.workspace);
  return (
    <FormDialog
      title={title}
      submitLabel="Create draft"
      disabledReason={denied}
      mutation={create}
      onSubmit={() => create.mutate({ body: { ...draft, workspace: workspace.trim() } })}
      onClose={onClose}
    >
      {children}
      <NameInput
        label="Draft name"
        description={
          isBranch
            ? `It is kept on the branch veranda/${workspace.trim()}.`
            : 'Porch calls this the workspace. Publishing gives the draft a number.'
        }
        required
        data-autofocus
        value={workspace}
        onChange={setTyped}
      />
    </FormDialog>
  );
}
