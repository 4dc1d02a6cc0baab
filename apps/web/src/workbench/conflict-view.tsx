import { useLocalStorage } from '@mantine/hooks';
import { type UseQueryOptions, useQuery } from '@tanstack/react-query';
import type { ApiError, Conflict, ConflictSources, MergeReport } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../api/queries';
import { QueryState } from '../ui';
import { Message } from '../ui/message';
import { BaseStrip } from './base-strip';
import { nextOpen } from './choices/selection';
import type { Choosing } from './choices/use-workbench';
import { AlignedPanes } from './compare/aligned-panes';
import compare from './compare/compare.module.css';
import { SideHeader } from './compare/side-header';
import { SubpackageSides } from './compare/subpackage-sides';
import { WholeSides } from './compare/whole-sides';
import { ConflictActions, rivals, take } from './conflict-actions';
import { compose, disputedPositions, type Hunk, type HunkPick } from './hunks/compose';
import { HunkList } from './hunks/hunk-list';
import { Remedies, refusalFor } from './remedies';
import { ResultEditor } from './result/result-editor';
import { typedResolution } from './result/result-text';
import { useResult } from './result/use-result';
import { useTypedGuard } from './result/use-typed-guard';
import { SubjectPath } from './subject-list';
import { useMasking } from './use-masking';
import { rivalOf, type Side, sentence, takenBy, type Wording, wordingFor } from './wording';
import classes from './workbench.module.css';

interface Props {
  readonly revisionId: string;
  readonly conflict: Conflict;
  readonly labels: NonNullable<MergeReport['labels']>;
  readonly workbench: Choosing;
  readonly wording: Wording;
  /** Why the user may only look. */
  readonly denied: string | undefined;
}

const withBase = ['upstream', 'base', 'local'] as const;

export function ConflictView({
  revisionId,
  conflict,
  labels,
  workbench: unguarded,
  wording: general,
  denied,
}: Props): ReactNode {
  const { workbench, question } = useTypedGuard(revisionId, unguarded);
  const wording = wordingFor(general, conflict);
  const { overwrite, authors } = conflict;
  const [showBase, setShowBase] = useLocalStorage({
    key: 'veranda.show-base',
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const sides = showBase ? withBase : rivals;
  const sourcesOf = ({ id }: Conflict): UseQueryOptions<ConflictSources, ApiError> =>
    apiQuery('GET /revisions/:id/conflicts/:conflict', { params: { id: revisionId, conflict: id } });
  const sources = useQuery(sourcesOf(conflict));
  // Read ahead, so that a choice leads straight to the next conflict.
  useQuery(sourcesOf(nextOpen(workbench.items, conflict.id) ?? conflict));
  const state = useResult(revisionId, conflict, !denied);
  const shown = useMasking(conflict, sources.data, state.edited);

  const apply = (text: string): void =>
    void workbench.choose(() => [{ id: conflict.id, ...typedResolution(conflict, text) }]);
  const pickHunk = (hunks: readonly Hunk[], position: number, pick: HunkPick): void => {
    const picks = { ...state.result?.picks, [position]: pick };
    const text = compose(hunks, picks);
    state.edit({ text, picks });
    if (disputedPositions(hunks).every((disputed) => picks[disputed])) apply(text);
  };
  const labelOf = (side: Side): string => {
    if (overwrite && side === rivalOf(overwrite.side)) return overwrite.function;
    return authors && side !== 'base' ? '' : labels[side];
  };
  const viewOf = (sources: ConflictSources): ReactNode => {
    const { kind, hunks } = shown.conflict;
    const props = { conflict: shown.conflict, sources: shown.sources ?? sources, sides };
    if (hunks) {
      return (
        <HunkList
          key={conflict.id}
          hunks={hunks}
          picks={state.result?.picks ?? {}}
          sides={sides}
          canKeepBoth={conflict.canKeepBoth}
          wording={wording}
          onPick={denied ? undefined : (position, pick) => pickHunk(hunks, position, pick)}
        />
      );
    }
    if (kind === 'subpackage') return <SubpackageSides {...props} />;
    const hasLines = kind !== 'binary' && kind !== 'location' && rivals.some((side) => conflict.sides[side].place);
    return hasLines ? <AlignedPanes {...props} wording={wording} /> : <WholeSides {...props} revisionId={revisionId} />;
  };

  return (
    <section className={classes.conflict} aria-label="Conflict">
      <header className={classes.subject}>
        <div>
          <h3>
            <Message text={sentence(conflict.summary)} />
          </h3>
          <SubjectPath subject={conflict} />
        </div>
        {!denied && <ConflictActions conflict={conflict} workbench={workbench} wording={general} />}
      </header>
      {shown.notice}
      <div className={compare.headers}>
        {sides.map((side) => (
          <SideHeader
            key={side}
            side={side}
            label={labelOf(side)}
            wording={wording}
            author={side === 'base' ? undefined : sources.data?.changedBy[side]}
            taken={takenBy(conflict.resolution) === side}
            refusal={denied ?? (side === overwrite?.side && sources.isSuccess && refusalFor(sources.data.remedies))}
            onTake={(rival) => take(workbench, rival)}
          />
        ))}
      </div>
      <div className={classes.sides}>
        <QueryState query={sources}>{viewOf}</QueryState>
      </div>
      {overwrite && sources.data && (
        <Remedies
          conflict={conflict}
          side={overwrite.side}
          remedies={sources.data.remedies}
          workbench={workbench}
          denied={denied}
        />
      )}
      <BaseStrip
        conflict={shown.conflict}
        label={labels.base}
        wording={wording}
        expanded={showBase}
        onToggle={() => setShowBase(!showBase)}
      />
      {shown.conflict.canType && !denied && (
        <ResultEditor revisionId={revisionId} conflict={conflict} wording={wording} state={state} onApply={apply} />
      )}
      {question}
    </section>
  );
}
