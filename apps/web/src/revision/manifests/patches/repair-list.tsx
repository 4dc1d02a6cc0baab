import { Button, Loader } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconAlertCircle, IconCircleCheck } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { PatchDetail, Repair } from '@veranda/api';
import { ownValue } from '@veranda/krm';
import { type ReactNode, useState } from 'react';
import { apiQuery } from '../../../api/queries';
import { savedFilesQuery } from '../../../catalog/saved-files';
import { TextDiff } from '../../../monaco/text-diff';
import { ActionButton, QueryState, useShortcuts } from '../../../ui';
import { Message } from '../../../ui/message';
import { KeyHint } from '../../../workbench/key-hint';
import classes from './patches.module.css';
import type { Repairing } from './use-repairing';
import type { Typed } from './use-typed-patch';

interface Props {
  readonly id: string;
  readonly detail: PatchDetail;
  readonly typed: Typed | undefined;
  readonly onDiscard: () => void;
  readonly repairing: Repairing;
}

const PAUSE_MILLISECONDS = 400;

export function RepairList(props: Props): ReactNode {
  const { id, detail, typed, repairing } = props;
  const { repairs, version } = detail;
  const [previewed, setPreviewed] = useState<Repair>();
  const blocker = typed ? 'Save or discard your edit first' : repairing.isSaving && 'Saving…';
  useShortcuts(
    'Patches',
    repairs.map((repair, index) => ({
      keys: String(index + 1),
      label: repair.label.replaceAll('`', ''),
      enabled: !blocker,
      once: true,
      run: () => repairing.save(repair, version),
    })),
  );
  if (repairs.length === 0 && !typed) return null;
  return (
    <section className={classes.repairs} aria-label="Repairs">
      <header>
        <strong>Repairs</strong> Each one has been built. You can also edit the patch above.
      </header>
      <ul>
        {typed && <HandEdit {...props} typed={typed} />}
        {repairs.map((repair, index) => (
          <li key={repair.label}>
            <Row label={repair.label} result={repair}>
              <Button
                variant="subtle"
                aria-expanded={repair === previewed}
                onClick={() => setPreviewed(repair === previewed ? undefined : repair)}
              >
                Preview
              </Button>
              <ActionButton
                variant={index === 0 && repair.kind !== 'drop' ? 'filled' : 'default'}
                aria-keyshortcuts={String(index + 1)}
                rightSection={<KeyHint>{String(index + 1)}</KeyHint>}
                disabledReason={blocker}
                onClick={() => repairing.save(repair, version)}
              >
                Apply
              </ActionButton>
            </Row>
            {repair === previewed && <Preview id={id} version={version} repair={repair} />}
          </li>
        ))}
      </ul>
    </section>
  );
}

function HandEdit({ id, detail, typed, onDiscard, repairing }: Props & { readonly typed: Typed }): ReactNode {
  const files = { [detail.source.title]: typed.text };
  const [paused] = useDebouncedValue(typed.text, PAUSE_MILLISECONDS);
  const check = apiQuery('POST /revisions/:id/patches/:patch/check', {
    params: { id, patch: detail.id },
    body: { files },
  });
  const { data, error } = useQuery({ ...check, enabled: paused === typed.text, gcTime: 0 });
  const save = (): void => repairing.save({ label: 'Edit a patch', files }, typed.version);
  useShortcuts('Patches', [{ keys: 'mod+s', label: 'Save my edit', run: save }]);
  return (
    <li>
      <Row label="Your edit" result={error ? { mended: false, summary: error.message } : data}>
        <Button variant="subtle" onClick={onDiscard}>
          Discard
        </Button>
        <Button loading={repairing.isSaving} onClick={save}>
          Save
        </Button>
      </Row>
    </li>
  );
}

interface RowProps {
  readonly label: string;
  /** Undefined while it is being built. */
  readonly result: Pick<Repair, 'mended' | 'summary'> | undefined;
  readonly children: ReactNode;
}

function Row({ label, result, children }: RowProps): ReactNode {
  const Icon = result?.mended ? IconCircleCheck : IconAlertCircle;
  return (
    <div className={classes.repair} data-tone={result?.mended ? 'good' : 'warn'}>
      {result ? (
        <Icon size={16} role="img" aria-label={result.mended ? 'Fixes it' : 'Does not fix it'} />
      ) : (
        <Loader size={16} color="gray" />
      )}
      <p>
        <Message text={label} />
        <small>
          <Message text={result?.summary ?? 'Building…'} />
        </small>
      </p>
      {children}
    </div>
  );
}

function Preview({ id, version, repair }: { id: string; version: string; repair: Repair }): ReactNode {
  const query = useQuery(savedFilesQuery(id, version, Object.keys(repair.files)));
  return (
    <QueryState query={query}>
      {({ files }) =>
        Object.entries(repair.files).map(([path, text]) => (
          <div key={path} className={classes.preview}>
            <p>
              <code>{path}</code> {text === null && 'is deleted'}
            </p>
            {text !== null && <TextDiff path={path} before={ownValue(files, path) ?? ''} after={text} split={false} />}
          </div>
        ))
      }
    </QueryState>
  );
}
