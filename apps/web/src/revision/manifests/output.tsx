import { Button } from '@mantine/core';
import { IconFileOff } from '@tabler/icons-react';
import { useSearch } from '@tanstack/react-router';
import type { Manifests, Revision } from '@veranda/api';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { CodeEditor, type EditorView } from '../../monaco/code-editor';
import { EmptyState, Notice } from '../../ui';
import { Message } from '../../ui/message';
import { AUTHORS_ONLY } from '../../ui/secrets';
import { ShowMore } from '../../ui/show-more';
import { FieldBar } from './field-bar';
import classes from './manifests.module.css';

export function Output({ revision, manifests }: { revision: Revision; manifests: Manifests }): ReactNode {
  const { overlay, text, masked, resources, remotes, notes } = manifests;
  const [view, setView] = useState<EditorView | null>(null);
  const [revealed, setRevealed] = useState(false);
  const showLine = (lineNumber: number): void => {
    view?.editor.setPosition({ lineNumber, column: 1 });
    view?.editor.setScrollTop(view.editor.getTopForLineNumber(lineNumber) - 8);
  };
  const { line: linked } = useSearch({ from: '/revisions/$id/manifests' });
  const showLinked = useEffectEvent(showLine);
  useEffect(() => {
    if (view && linked) showLinked(linked);
  }, [view, linked]);
  const notices = notes.map((note) => (
    <Notice key={note} banner tone="warn">
      <Message text={note} />
    </Notice>
  ));
  if (resources.length === 0) {
    return (
      <>
        {notices}
        <EmptyState icon={IconFileOff} title="Nothing to deploy">
          There is no resource but local config, which never goes to a cluster.
        </EmptyState>
      </>
    );
  }
  const reveal = (
    <Button variant="default" onClick={() => setRevealed(!revealed)}>
      {revealed ? 'Hide them' : 'Show them'}
    </Button>
  );
  return (
    <div className={classes.output}>
      <div className={classes.side}>
        {remotes.length > 0 && (
          <section aria-label="Remote bases">
            <h2>Remote bases</h2>
            {remotes.map(({ address, commit }) => (
              <p key={address}>
                <code>{address.replace(/\?ref=[0-9a-f]{40,}$/, '')}</code>{' '}
                {commit && <small>at {commit.slice(0, 7)}</small>}
              </p>
            ))}
          </section>
        )}
        <nav aria-label="Resources">
          <h2>Resources</h2>
          <ShowMore items={resources} first={300}>
            {(shown) =>
              shown.map(({ kind, namespace, name, line }) => (
                <button key={line} type="button" onClick={() => showLine(line)}>
                  <code>{name}</code>
                  <small>{namespace ? `${kind} in ${namespace}` : kind}</small>
                </button>
              ))
            }
          </ShowMore>
        </nav>
      </div>
      <div className={classes.text}>
        {notices}
        {masked === text && (
          <Notice banner>Secret values are masked, also in a copy or a download. {AUTHORS_ONLY}</Notice>
        )}
        {masked !== null && masked !== text && (
          <Notice banner action={reveal}>
            Secret values are {revealed ? 'shown' : 'masked here'}. A copy or a download holds the real ones.
          </Notice>
        )}
        <CodeEditor
          label="Manifests"
          path="manifests.yaml"
          value={revealed ? text : (masked ?? text)}
          onView={setView}
        />
        {revision.plain && <FieldBar revision={revision} target={overlay} view={view} />}
      </div>
    </div>
  );
}
