import { Anchor } from '@mantine/core';
import type { PullRequest, Revision } from '@veranda/api';
import type { ReactNode } from 'react';
import { RefreshButton } from '../catalog/refresh-button';
import { Message } from '../ui/message';
import { Notice } from '../ui/notice';
import { countOf } from '../ui/words';

export function PullRequestLink({ pullRequest: { number, url, state } }: { pullRequest: PullRequest }): ReactNode {
  if (!url || (number === null && state !== 'open')) return null;
  return (
    <Anchor href={url} target="_blank" rel="noreferrer" inherit>
      {number === null ? 'Open it on the git host' : `Pull request ${number}`}
    </Anchor>
  );
}

/** Where a revision's pull request stands, and what it waits for. */
export function PullRequestNotice({ revision }: { revision: Revision }): ReactNode {
  const { pullRequest, repository, lifecycle } = revision;
  if (!pullRequest || lifecycle === 'Published') return null;
  const { number, branch, revisions, approvedBy, waitsFor, problem, otherFiles, foreign, state } = pullRequest;
  const refresh = <RefreshButton name={repository} />;
  if (problem) {
    return (
      <Notice
        banner
        tone="warn"
        title={
          state === 'merged'
            ? 'Its pull request is merged, but Veranda could not record that.'
            : `Its pull request could not be ${number === null ? 'opened' : 'brought up to date'}.`
        }
        action={refresh}
      >
        Veranda keeps trying. <Message text={problem} />
      </Notice>
    );
  }
  if (foreign && state !== 'open') {
    return (
      <Notice banner tone="warn" title={`This pull request was ${state} without these edits.`}>
        {state === 'closed' ? 'Reopen it to push them, or' : 'Copy what you need, then'} discard them.
      </Notice>
    );
  }
  if (state !== 'open') return null;
  if (foreign) {
    return (
      <Notice banner title={foreign.title}>
        · by {foreign.author}, from{' '}
        {foreign.isFork ? 'a fork, so it is built with no credential' : <code>{branch}</code>}.
        {lifecycle === 'Draft' && ' These edits are not pushed yet.'}
      </Notice>
    );
  }
  if (otherFiles.length > 0) {
    return (
      <Notice
        banner
        tone="warn"
        title="Its pull request also changes files that are not reviewed here."
        action={refresh}
      >
        Someone pushed {otherFiles.join(', ')} to <code>{branch}</code>. Revert that, or merge it on the git host.
      </Notice>
    );
  }
  if (approvedBy) {
    return (
      <Notice banner tone="accent" title={`Approved by ${approvedBy.name}.`} action={refresh}>
        {number === null ? 'It' : `Pull request ${number}`} waits for{' '}
        {new Intl.ListFormat('en').format(waitsFor) || 'the git host'}.
        {number === null && (
          <>
            {' '}
            Its branch is <code>{branch}</code>.
          </>
        )}
      </Notice>
    );
  }
  if (number !== null)
    return (
      revisions > 1 && (
        <Notice banner>It shares its pull request with {countOf(revisions - 1, 'other revision')}.</Notice>
      )
    );
  return (
    <Notice banner title="It is published by pull request." action={refresh}>
      Open one from the branch <code>{branch}</code>. Veranda sees the merge in git.
    </Notice>
  );
}
