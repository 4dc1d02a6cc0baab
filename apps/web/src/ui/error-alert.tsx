import { Anchor } from '@mantine/core';
import { ApiError } from '@veranda/api';
import type { ReactNode } from 'react';
import { Message } from './message';
import { Notice } from './notice';

interface ErrorAlertProps {
  readonly error: Error | null | undefined;
  readonly title?: string;
  readonly action?: ReactNode;
}

/** Whether the change was taken, and waits in a pull request. */
export function isAccepted(error: Error | null | undefined): error is ApiError & { document: { status: 202 } } {
  return error instanceof ApiError && error.document.status === 202;
}

/** A failure in the server's own words, or nothing if there is none. */
export function ErrorAlert({ error, title, action }: ErrorAlertProps): ReactNode {
  if (!error) return null;
  if (isAccepted(error)) {
    const { url } = error.document.pullRequest ?? {};
    return (
      <Notice tone="accent" title="Accepted.">
        {error.message.replace(url ?? '', '')}
        {url && (
          <Anchor href={url} target="_blank" rel="noreferrer" inherit>
            See it on the git host
          </Anchor>
        )}
      </Notice>
    );
  }
  const reasons = error instanceof ApiError ? (error.document.reasons ?? []) : [];
  const unsaid = reasons.filter((reason) => !error.message.includes(reason));
  return (
    <Notice tone="bad" title={title} action={action}>
      <Message text={error.message} />
      {unsaid.length > 0 && (
        <ul>
          {unsaid.map((reason) => (
            <li key={reason}>
              <Message text={reason} />
            </li>
          ))}
        </ul>
      )}
    </Notice>
  );
}
