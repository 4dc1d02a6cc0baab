import { IconHandStop, IconHeartbeat } from '@tabler/icons-react';
import { Link, useNavigate } from '@tanstack/react-router';
import type { RolloutSite, RolloutStage } from '@veranda/api';
import { groupBy } from '@veranda/krm';
import { memo, type ReactNode } from 'react';
import { countOf, Tag } from '../ui';
import { secondsInWords } from '../ui/words';
import classes from './rollouts.module.css';
import { cellLooks, cellStateOf, cellStates, stageLooks } from './states';

/** With more, a cell has no room for its name. */
const MOST_NAMED = 30;

export function StageColumn({ stage }: { stage: RolloutStage }): ReactNode {
  const { name, state, sites } = stage;
  const navigate = useNavigate();
  const groups = groupBy(sites, cellStateOf);
  const { words, tone } = stageLooks[state];
  return (
    <li className={classes.stage} data-tone={tone} aria-label={name}>
      <header>
        <h2>{name}</h2>
        <Tag tone={tone}>{words}</Tag>
      </header>
      {/* For the eye and the mouse. The links below lead to the same sites. */}
      <div
        aria-hidden
        className={classes.cells}
        data-size={sites.length <= MOST_NAMED ? 'named' : sites.length <= 400 ? 'large' : 'small'}
        onClick={({ target }) => {
          const { site } = (target as HTMLElement).dataset;
          if (site) void navigate({ to: '.', search: { site }, replace: true });
        }}
      >
        {sites.map((site) => (
          <Cell key={site.id} site={site} isNamed={sites.length <= MOST_NAMED} />
        ))}
      </div>
      <div className={classes.legend}>
        {cellStates.map(
          (key) =>
            groups.has(key) && (
              <Link key={key} to="." search={{ stage: name, state: key }} data-tone={cellLooks[key].tone} replace>
                {groups.get(key)?.length.toLocaleString('en')} {cellLooks[key].words.toLowerCase()}
              </Link>
            ),
        )}
      </div>
      <footer>{gateWords(stage)}</footer>
    </li>
  );
}

const Cell = memo(({ site, isNamed }: { site: RolloutSite; isNamed: boolean }): ReactNode => {
  const state = cellStateOf(site);
  return (
    <span
      data-site={site.id}
      data-state={state}
      data-tone={cellLooks[state].tone}
      title={`${site.name}: ${cellLooks[state].words}`}
    >
      {isNamed && site.name.replace(/^[^/]*\//, '')}
    </span>
  );
});

function gateWords({ gate, soakSeconds, tolerance }: RolloutStage): ReactNode {
  const Icon = gate === 'manual' ? IconHandStop : IconHeartbeat;
  const healthy = `Then all must be healthy${soakSeconds > 0 ? ` for ${secondsInWords(soakSeconds)}` : ''}.`;
  return (
    <>
      <Icon size={15} aria-hidden />
      <span>
        {gate === 'manual' ? 'Then someone must continue.' : healthy}
        {tolerance > 0 && ` ${countOf(tolerance, 'site')} may fail.`}
      </span>
    </>
  );
}
