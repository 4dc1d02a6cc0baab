import { Code, Text } from '@mantine/core';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import type { BodyOf, Revision } from '@veranda/api';
import { type ReactNode, useRef, useState } from 'react';
import { call } from '../../api/client';
import { apiQuery } from '../../api/queries';
import { useWrite } from '../../api/use-write';
import { kinship } from '../../catalog/same-draft';
import { useDenied } from '../../catalog/use-repositories';
import { notifyOverwritten } from '../../findings/overwritten';
import { revisionLabel, suggestWorkspace } from '../../ui';
import { FormDialog } from '../../ui/form-dialog';
import { NameInput } from '../../ui/name-input';
import { type Leftover, saveOf } from './leftover';
import { forgetLeftover } from './leftover-store';
import { useDraftNow } from './use-draft-now';

interface Start {
  readonly source: BodyOf<'POST /revisions'>['source'];
  readonly words: string;
}

/** Saves leftover edits into a new draft, or into their own if that was only rewritten. */
export function LeftoverDialog({ leftover, onClose }: { leftover: Leftover; onClose: () => void }): ReactNode {
  const { id, edits, origin, fate } = leftover;
  const { repository = '', package: name = '', workspace: oldName = '' } = origin.draft ?? {};
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const siblings = useQuery({
    ...apiQuery('GET /revisions', { query: { repository, package: name, limit: 1000 } }),
    enabled: origin.draft !== undefined,
  });
  const items = siblings.data?.items ?? [];
  const now = useDraftNow(id, edits.version).data;
  const isInPlace =
    fate === 'rewritten' &&
    now?.revision.lifecycle === 'Draft' &&
    kinship({ version: edits.version, began: origin.began }, now.steps) !== 'other';
  // As it was on submitting, since the new draft soon is among the siblings.
  const [chosen, choose] = useState<Start & { readonly workspace: string }>();
  const [typed, setTyped] = useState<string>();
  const start = chosen ?? startOf(leftover, items);
  const taken = [oldName, ...items.map((item) => item.workspace)];
  // The server keeps these names for roll backs.
  const purpose = /^(undo-v\d|back-to-v\d|roll-back)/.test(oldName) ? `after-${oldName}` : oldName;
  const workspace = typed ?? chosen?.workspace ?? suggestWorkspace(purpose, taken);

  // A second try goes on with the draft that the first one made.
  const made = useRef<string>(undefined);
  const place = useWrite({
    mutationFn: async () => {
      const body = { repository, package: name, workspace: workspace.trim(), source: start.source };
      choose({ ...start, workspace });
      made.current ??= isInPlace ? id : (await call('POST /revisions', { body })).id;
      const params = { id: made.current };
      const target = await call('GET /revisions/:id/files', { params, query: { lazy: 'true' } });
      const overwrites = !isInPlace && start.source.type === 'init';
      const saved = await call('PATCH /revisions/:id/files', { params, body: saveOf(leftover, target, overwrites) });
      forgetLeftover(leftover);
      notifyOverwritten(saved);
      await queryClient.invalidateQueries();
      await navigate({ to: saved.hasConflicts ? '/revisions/$id/conflicts' : '/revisions/$id/changes', params });
      onClose();
    },
  });

  const denied = useDenied(repository)[isInPlace ? 'save' : 'create'];
  const unknown = origin.draft ? siblings.error?.message : 'Their package is not known. Copy the text from here.';
  return (
    <FormDialog
      title={isInPlace ? `Merge your edits into ${name} ${oldName}` : 'New draft with your unsaved edits'}
      submitLabel={isInPlace ? 'Merge and save' : 'Create draft'}
      disabledReason={unknown ?? denied ?? ((!siblings.data || now === undefined) && 'The package is still loading.')}
      mutation={place}
      onSubmit={() => place.mutate()}
      onClose={onClose}
    >
      <Text>
        {isInPlace ? '' : `${start.words} `}Your edits are merged into it and saved, and you resolve any conflict.
      </Text>
      <div>
        {edits.moves.map(({ from, to }) => (
          <Text key={`${from} ${to}`}>
            <code>{from}</code> is renamed to <code>{to}</code>
          </Text>
        ))}
        {Object.entries(edits.files).map(([path, text]) => (
          <EditedFile key={path} path={path} text={text} />
        ))}
      </div>
      {!isInPlace && <NameInput label="Draft name" required data-autofocus value={workspace} onChange={setTyped} />}
    </FormDialog>
  );
}

function EditedFile({ path, text }: { path: string; text: string | null }): ReactNode {
  if (text === null) {
    return (
      <Text>
        <code>{path}</code> is deleted
      </Text>
    );
  }
  return (
    <details>
      <summary>
        <code>{path}</code>
      </summary>
      <Code block mah={240} my={4} tabIndex={0}>
        {text}
      </Code>
    </details>
  );
}

function startOf({ id, origin }: Leftover, siblings: readonly Revision[]): Start {
  const published = siblings.find(({ onBranch }) => onBranch) ?? siblings.find(({ latest }) => latest);
  if (published) return { source: { type: 'copy', from: published.id }, words: 'It starts from what is published.' };
  const unpublished = siblings.filter(({ revision }) => revision === 0);
  const open = unpublished.find((sibling) => sibling.id === id) ?? unpublished[0];
  if (open) {
    const words = `Nothing is published yet, so it starts from ${revisionLabel(open)}.`;
    return { source: { type: 'copy', from: open.id }, words };
  }
  const from = origin.draft?.upstreamId;
  if (from)
    return {
      source: { type: 'clone', from },
      words: 'The package is not on the branch, so its upstream is cloned again.',
    };
  return { source: { type: 'init' }, words: 'The package is not on the branch, so the draft starts empty.' };
}
