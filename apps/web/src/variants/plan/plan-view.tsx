import { Text, TextInput } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import type { PlannedTarget } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { Tag } from '../../ui';
import { ShowMore } from '../../ui/show-more';
import { addressOf } from '../links';
import { ACTIONS, consequences, gravestFirst, tally } from './outcomes';
import classes from './plan.module.css';
import { TargetRow } from './target-row';
import type { Planned } from './use-plan';

const FIRST_SHOWN = 20;

export function PlanView({ yaml, plan }: Planned): ReactNode {
  const { objects, targets, problems } = plan;
  if (problems.some(({ severity }) => severity === 'error')) return null;
  return (
    <>
      <section aria-label="Objects" className={classes.group}>
        <h2>
          Objects <small>{tally(objects)}</small>
        </h2>
        <ShowMore items={gravestFirst(objects)} first={FIRST_SHOWN}>
          {(shown) => (
            <ul>
              {shown.map(({ key, action }) => (
                <li key={key} className={classes.row}>
                  <span className={classes.name}>{key}</span>
                  <Tag tone={ACTIONS[action].tone}>{ACTIONS[action].words}</Tag>
                </li>
              ))}
            </ul>
          )}
        </ShowMore>
      </section>
      {targets.length > 0 ? <Targets yaml={yaml} targets={targets} /> : <Text c="dimmed">{consequences(plan)}</Text>}
    </>
  );
}

function Targets({ yaml, targets }: { yaml: string; targets: readonly PlannedTarget[] }): ReactNode {
  const [search, setSearch] = useState('');
  const isLong = targets.length > FIRST_SHOWN;
  const found = gravestFirst(targets).filter((target) => !isLong || addressOf(target).includes(search.trim()));
  return (
    <section aria-label="Packages" className={classes.group}>
      <h2>
        Packages <small>{tally(targets)}</small>
      </h2>
      {isLong && (
        <TextInput
          type="search"
          size="xs"
          mb="xs"
          aria-label="Find a package"
          placeholder="Find a package"
          leftSection={<IconSearch size={14} aria-hidden />}
          value={search}
          onChange={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      )}
      <ShowMore items={found} first={FIRST_SHOWN}>
        {(shown) => (
          <ul>
            {shown.map((target) => (
              <TargetRow key={addressOf(target)} yaml={yaml} target={target} isAlone={targets.length === 1} />
            ))}
          </ul>
        )}
      </ShowMore>
    </section>
  );
}
