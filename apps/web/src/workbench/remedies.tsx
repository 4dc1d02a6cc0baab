import { IconCheck } from '@tabler/icons-react';
import type { Conflict, ConflictSources } from '@veranda/api';
import type { ReactNode } from 'react';
import { ActionButton, countOf } from '../ui';
import type { Choosing } from './choices/use-workbench';
import type { Rival } from './wording';
import classes from './workbench.module.css';

type Remedy = ConflictSources['remedies'][number];

const NO_REMEDY =
  'Nothing here can keep this value. Take the other side, or first change what overwrites it in the editor.';

const MOST_NAMED = 3;

interface Props {
  readonly conflict: Conflict;
  readonly side: Rival;
  readonly remedies: readonly Remedy[];
  readonly workbench: Choosing;
  readonly denied: string | undefined;
}

/** Why taking the person's side is not enough to keep the value. */
export function refusalFor(remedies: readonly Remedy[]): string | false {
  if (remedies.length === 0) return NO_REMEDY;
  return remedies[0]?.kind === 'drop' && 'Keeping it changes other fields too. Read which, and choose it below.';
}

/** The ways to keep a value that the pipeline would overwrite. Taking its side uses the first. */
export function Remedies({ conflict: { id, resolution }, side, remedies, workbench, denied }: Props): ReactNode {
  const isKept = resolution && 'take' in resolution && resolution.take === side;
  const chosen = isKept ? (remedies.find(({ kind }) => kind === resolution.remedy) ?? remedies[0]) : undefined;
  return (
    <section className={classes.remedies} aria-label="Ways to keep it">
      <strong>To keep it</strong>
      {remedies.length === 0 && <span>{NO_REMEDY}</span>}
      <ul>
        {remedies.map((remedy, position) => (
          <li key={remedy.kind}>
            <ActionButton
              disabledReason={denied}
              variant={position === 0 && remedy.kind !== 'drop' ? 'filled' : 'default'}
              aria-pressed={remedy === chosen}
              rightSection={remedy === chosen && <IconCheck size={14} />}
              onClick={() => workbench.choose(() => [{ id, take: side, remedy: remedy.kind ?? undefined }])}
            >
              {remedy.label}
            </ActionButton>
            <span>{effectOf(remedy)}</span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function effectOf({ kind, alsoChanges }: Remedy): string {
  if (kind === 'exclude') return 'The function will no longer change anything in this resource.';
  if (kind === 'unmark') return 'The field will no longer follow the setter.';
  if (alsoChanges.length === 0) return 'Nothing else changes.';
  const named = alsoChanges
    .slice(0, MOST_NAMED)
    .map(({ field, resource, file }) => `${field && `${field} of `}${resource ?? file}`);
  const more = alsoChanges.length - named.length;
  return `Also changes ${named.join(', ')}${more > 0 ? ` and ${countOf(more, 'other field')}` : ''}.`;
}
