import { Group, Text } from '@mantine/core';
import { IconCopy, IconDownload, IconRefresh, IconTerminal2 } from '@tabler/icons-react';
import { type Manifests, unappliable, urlOf } from '@veranda/api';
import { type ReactNode, use } from 'react';
import { withTicket } from '../../account/auth-calls';
import { useSession } from '../../account/use-session';
import { useApiMutation } from '../../api/queries';
import { OpenRevision } from '../../catalog/lazy-tab';
import { useDenied } from '../../catalog/use-repositories';
import { ActionButton, countOf, notifyDone, notifyError, useShortcuts } from '../../ui';
import { AUTHORS_ONLY } from '../../ui/secrets';
import classes from './manifests.module.css';

export function OutputActions({ id, manifests }: { id: string; manifests: Manifests | undefined }): ReactNode {
  const refresh = useApiMutation('POST /revisions/:id/manifests/refresh', () =>
    notifyDone('The bases were fetched again.'),
  );
  const { overlay = '.', overlays = [], text = '', remotes = [], resources = [], failure } = manifests ?? {};
  const request = { params: { id }, query: { overlay: overlays.length > 0 ? overlay : undefined } };
  const url = urlOf('GET /revisions/:id/manifests.yaml', request);
  const denied = useDenied(use(OpenRevision)?.repository).write;
  const isSignedIn = useSession().data?.signedIn;
  const copyCommand = (): void => {
    const commandFor = (link: string): string =>
      `kubectl apply -f '${(location.origin + link).replaceAll("'", '%27')}'`;
    if (!isSignedIn) copy(commandFor(url), 'The command was copied.');
    else copy(withTicket(url).then(commandFor), 'The command was copied. Its link works for 15 minutes, as you.');
  };
  const blocker = !manifests
    ? 'It is being built'
    : failure
      ? 'It does not build'
      : text === '' && 'There is no output';

  const maskedReason =
    manifests?.masked === text && `Secret values are masked, so this cannot be applied. ${AUTHORS_ONLY}`;

  const actions = [
    { keys: 'y', label: 'Copy', Icon: IconCopy, run: () => copy(unappliable(text), 'The manifests were copied.') },
    { keys: 'd', label: 'Download', Icon: IconDownload, run: () => location.assign(url) },
    {
      keys: 'shift+y',
      label: 'Copy kubectl command',
      Icon: IconTerminal2,
      run: copyCommand,
      refusal: maskedReason,
    },
  ];
  useShortcuts(
    'Manifests',
    actions.map((action) => ({ ...action, enabled: !blocker && !action.refusal })),
  );
  return (
    <Group gap="xs" flex={1} className={classes.actions}>
      <Text c="dimmed" flex={1} truncate>
        {!blocker && countOf(resources.length, 'resource')}
      </Text>
      {remotes.length > 0 && (
        <ActionButton
          variant="default"
          leftSection={<IconRefresh size={14} />}
          loading={refresh.isPending}
          disabledReason={denied}
          onClick={() => refresh.mutateAsync({ params: { id }, body: { overlay } }).catch(notifyError)}
        >
          Fetch again
        </ActionButton>
      )}
      {actions.map(({ label, Icon, run, refusal }) => (
        <ActionButton
          key={label}
          variant="default"
          leftSection={<Icon size={14} />}
          disabledReason={blocker || refusal}
          onClick={run}
        >
          {label}
        </ActionButton>
      ))}
    </Group>
  );
}

function copy(text: string | Promise<string>, words: string): void {
  // A page that came over plain HTTP from another machine has no clipboard.
  if (navigator.clipboard) write(text).then(() => notifyDone(words), notifyError);
  else notifyError('The browser allows copying only over HTTPS. Download the manifests instead.');
}

async function write(text: string | Promise<string>): Promise<void> {
  if (typeof text === 'string') return navigator.clipboard.writeText(text);
  // Safari lets only the click itself write, so it is handed the text before that has come.
  const blob = text.then((found) => new Blob([found], { type: 'text/plain' }));
  await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })])]);
}
