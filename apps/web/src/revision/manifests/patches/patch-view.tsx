import { Box, Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Excerpt, Patch, PatchDetail, Revision } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../../../api/queries';
import { FileLink } from '../../../catalog/file-link';
import { useDenied } from '../../../catalog/use-repositories';
import { useWaiverDenial } from '../../../findings/use-waiver-denial';
import { WaiveDialog } from '../../../findings/waive-dialog';
import { WaiverNotice } from '../../../findings/waiver-notice';
import { ActionButton } from '../../../ui';
import { Message } from '../../../ui/message';
import { countOf } from '../../../ui/words';
import layout from '../../../workbench/workbench.module.css';
import { BuildState } from '../build-state';
import { ExcerptPane } from './excerpt-pane';
import classes from './patches.module.css';
import { RepairList } from './repair-list';
import type { Repairing } from './use-repairing';
import { useTypedPatch } from './use-typed-patch';

interface Props {
  readonly revision: Revision;
  readonly patch: Patch;
  readonly repairing: Repairing;
}

export function PatchView({ revision, patch, repairing }: Props): ReactNode {
  const { id, lifecycle } = revision;
  const { also } = patch;
  const query = useQuery({
    ...apiQuery('GET /revisions/:id/patches/:patch', { params: { id, patch: patch.id } }),
    gcTime: 0,
  });
  const { typed, type, discard } = useTypedPatch(revision, query.data);
  const [revealed, setRevealed] = useState(false);
  const [keeping, setKeeping] = useState(false);
  const isEditable = !useDenied(revision.repository).save && lifecycle === 'Draft';
  const waiverDenial = useWaiverDenial('revision');
  const hasSecrets = [query.data?.source, query.data?.target, query.data?.was].some(
    (excerpt) => excerpt?.masked && excerpt.masked !== excerpt.text,
  );
  const shown = (excerpt: Excerpt): string => (revealed ? excerpt.text : (excerpt.masked ?? excerpt.text));

  const panes = ({ source, target, was, status }: PatchDetail): ReactNode => {
    const canType = isEditable && !repairing.isSaving && (revealed || source.masked === null);
    const [own, role, earlier] =
      status === 'unread'
        ? ['Values', 'Defaults now', 'Defaults before']
        : ['Patch', status === 'unmatched' ? 'Likeliest target' : was ? 'Target now' : 'Target', 'Target before'];
    return (
      <div className={classes.panes}>
        <ExcerptPane
          name={own}
          tone="local"
          excerpt={source}
          text={typed?.text ?? shown(source)}
          onChange={canType ? type : undefined}
        />
        {target && <ExcerptPane name={role} tone="upstream" excerpt={target} text={shown(target)} />}
        {was && <ExcerptPane name={earlier} tone="neutral" excerpt={was} text={shown(was)} />}
      </div>
    );
  };

  return (
    <section className={layout.conflict} aria-label="Selected patch">
      <header className={layout.subject}>
        <div>
          <h3>
            <Message text={patch.summary} />
          </h3>
          <FileLink revisionId={id} file={patch.place.file} line={patch.place.line} />
          {also.length > 0 && (
            <p title={also.join('\n')}>
              The same in {countOf(also.length, 'other place')}. The repairs below are made in all of them.
            </p>
          )}
        </div>
        {hasSecrets && (
          <Button variant="default" onClick={() => setRevealed(!revealed)}>
            {revealed ? 'Hide' : 'Show'} secret values
          </Button>
        )}
        {patch.open && patch.waiverName && (
          <ActionButton variant="default" disabledReason={waiverDenial} onClick={() => setKeeping(true)}>
            Keep it as it is
          </ActionButton>
        )}
      </header>
      {patch.waiver && (
        <Box px="md" pb="xs">
          <WaiverNotice waiver={{ ...patch.waiver, function: 'This conflict' }} />
        </Box>
      )}
      <BuildState query={query}>
        {(detail) => (
          <>
            {panes(detail)}
            {isEditable && (
              <RepairList id={id} detail={detail} typed={typed} onDiscard={discard} repairing={repairing} />
            )}
          </>
        )}
      </BuildState>
      {keeping && patch.waiverName && (
        <WaiveDialog
          revisionId={id}
          name={patch.waiverName}
          title="Keep the patch as it is"
          everywhere="Wherever this same patch has this same conflict"
          onClose={() => setKeeping(false)}
        >
          It then no longer blocks proposing.
        </WaiveDialog>
      )}
    </section>
  );
}
