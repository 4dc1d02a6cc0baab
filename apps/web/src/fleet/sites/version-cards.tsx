import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Stage, VersionSummary } from '@veranda/api';
import type { ReactNode } from 'react';
import { apiQuery } from '../../api/queries';
import { Meter } from '../../bulk/meter';
import { countOf, revisionTitle, Tag } from '../../ui';
import { RolloutDialog } from '../actions/rollout-dialog';
import { useMovable } from '../actions/use-movable';
import { stageNames, stages } from '../stages';
import { useFleet } from '../use-fleet';
import classes from './sites.module.css';

const route = getRouteApi('/fleet/');

export function VersionCards(): ReactNode {
  const { q, labels, offer } = route.useSearch();
  const query = apiQuery('GET /fleet/versions', { query: { q, labels } });
  const versions = useQuery({ ...query, placeholderData: keepPreviousData }).data?.items ?? [];
  const { denial } = useMovable(useFleet().data?.items ?? []);
  if (versions.length === 0) return null;
  return (
    <ul className={classes.versions} aria-label="Versions">
      {versions.map((version) => (
        <VersionCard key={version.upstream.id} version={version} mayRollOut={!denial} />
      ))}
      {offer && <OfferDialog to={offer} />}
    </ul>
  );
}

/** For the sites that the card has counted, whichever of them the table shows or has selected. */
function OfferDialog({ to }: { to: string }): ReactNode {
  const { q, labels } = route.useSearch();
  const navigate = route.useNavigate();
  const sites = useQuery(apiQuery('GET /fleet', { query: { q, labels } })).data?.items;
  const { allowed, denial } = useMovable(sites?.filter(({ wanted }) => wanted) ?? []);
  const close = (): void => void navigate({ search: (old) => ({ ...old, offer: undefined }), replace: true });
  return sites && !denial && <RolloutDialog sites={allowed} to={to} onClose={close} />;
}

function VersionCard({ version, mayRollOut }: { version: VersionSummary; mayRollOut: boolean }): ReactNode {
  const search = route.useSearch();
  const { upstream, isLatest, sites, behind, proposedRollBacks } = version;
  const isChosen = (stage?: Stage): boolean => search.at === upstream.id && search.stage === stage;
  const filter = (stage: Stage | undefined, words: ReactNode): ReactNode => (
    <Link
      key={stage}
      to="/fleet"
      search={{ ...search, at: isChosen(stage) ? undefined : upstream.id, stage: isChosen(stage) ? undefined : stage }}
      data-chosen={isChosen(stage) || undefined}
      data-tone={stage && stages[stage].tone}
      replace
    >
      {words}
    </Link>
  );
  return (
    <li data-chosen={search.at === upstream.id || undefined}>
      <div className={classes.versionTitle}>
        <h2 title={`In ${upstream.repository}`}>{filter(undefined, revisionTitle(upstream))}</h2>
        {isLatest && <Tag>Latest</Tag>}
        {proposedRollBacks > 0 && <Tag tone="warn">{countOf(proposedRollBacks, 'roll back')}</Tag>}
        <span>{countOf(sites, 'site')}</span>
      </div>
      <Meter parts={stageNames.map((stage) => [stages[stage].tone, version[stage]])} />
      <div className={classes.legend}>
        {stageNames.map(
          (stage) =>
            (version[stage] > 0 || isChosen(stage)) &&
            filter(stage, `${version[stage].toLocaleString('en')} ${stages[stage].words.toLowerCase()}`),
        )}
        {isLatest && behind > 0 && mayRollOut && (
          <Link to="/fleet" search={{ ...search, offer: upstream.id }} replace className={classes.offer}>
            Roll out to {sites > 0 ? `${behind.toLocaleString('en')} more` : countOf(behind, 'site')}
          </Link>
        )}
      </div>
    </li>
  );
}
