import { Anchor } from '@mantine/core';
import { getRouteApi, Link } from '@tanstack/react-router';
import type { Rollout, RolloutSite } from '@veranda/api';
import type { ReactNode } from 'react';
import { Tag } from '../ui';
import { Message } from '../ui/message';
import { ShowMore } from '../ui/show-more';
import { RenewButton, SkipButton } from './rollout-actions';
import classes from './rollouts.module.css';
import { byUrgency, cellLooks, cellStateOf, isTroubled } from './states';

const route = getRouteApi('/rollouts/$id');

/** The sites that were picked in the picture, or else those that need a look. */
export function SiteList({ rollout }: { rollout: Rollout }): ReactNode {
  const { stage, state, site } = route.useSearch();
  const isPicked = Boolean(stage ?? site);
  const isShown = (it: RolloutSite): boolean =>
    site ? it.id === site : stage ? cellStateOf(it) === state : isTroubled(it);
  const sites = rollout.stages
    .flatMap(({ name, sites: own }) => ((stage ?? name) === name ? own.filter(isShown) : []))
    .sort(byUrgency);
  if (sites.length === 0 && !isPicked) return null;
  const skippable = rollout.refusals.skip ? [] : sites.filter(({ canSkip }) => canSkip);
  const title = site ? 'Site' : stage ? `Sites in ${stage}` : 'Sites that need a look';
  return (
    <section aria-label={title}>
      <div className={classes.heading}>
        <h2>{title}</h2>
        {isPicked && (
          <Anchor underline="always" renderRoot={(props) => <Link to="." search={{}} replace {...props} />}>
            Clear
          </Anchor>
        )}
        <span className={classes.grow} />
        <RenewButton rollout={rollout} sites={skippable.filter(({ newVersion }) => newVersion)} />
        {skippable.length > 1 && (
          <SkipButton rollout={rollout} sites={skippable} label={`Skip all ${skippable.length}`} />
        )}
      </div>
      {sites.length === 0 && <p className={classes.note}>No site is in that state any more.</p>}
      <ShowMore items={sites} first={20}>
        {(shown) => (
          <ul className={classes.sites}>
            {shown.map((it) => (
              <li key={it.id} aria-label={it.name}>
                <Link to="/revisions/$id/changes" params={{ id: it.id }}>
                  {it.name}
                </Link>
                <Tag tone={cellLooks[cellStateOf(it)].tone}>{cellLooks[cellStateOf(it)].words}</Tag>
                <p>
                  <Message text={it.message} />
                </p>
                {skippable.includes(it) && <SkipButton rollout={rollout} sites={[it]} label="Skip" />}
              </li>
            ))}
          </ul>
        )}
      </ShowMore>
    </section>
  );
}
