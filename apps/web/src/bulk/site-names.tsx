import { UnstyledButton } from '@mantine/core';
import type { GroupMember, RevisionLink } from '@veranda/api';
import { type ReactNode, useState } from 'react';
import { LinkToRevision } from '../catalog/links';
import { Notice } from '../ui';
import { Message } from '../ui/message';
import { sentence } from '../workbench/wording';
import classes from './bulk.module.css';
import { useSubjects } from './subjects';

type Place = Pick<RevisionLink, 'repository' | 'package'>;

/** Sites differ by package where they share a repository, and by repository where each has its own. */
export function siteNames(places: readonly Place[], blueprint?: string): string[] {
  const differ = (part: keyof Place): boolean => places.some((place) => place[part] !== places[0]?.[part]);
  const needsRepository = differ('repository') || places.some((place) => [blueprint, '.'].includes(place.package));
  const needsPackage = differ('package') || !needsRepository;
  return places.map((place) =>
    [needsRepository && place.repository, needsPackage && place.package].filter(Boolean).join('/'),
  );
}

/** A package may have several drafts, where a site has one. */
function memberNames(members: readonly GroupMember[], blueprint?: string): string[] {
  const revisions = members.map(({ revision }) => revision);
  const isMixed = members.some(({ variant, revision }) => !variant && revision.workspace !== revisions[0]?.workspace);
  return siteNames(revisions, blueprint).map((name, at) => (isMixed ? `${name} (${revisions[at]?.workspace})` : name));
}

const FIRST = 6;

/** The sites of a group, each a link to its own draft. */
export function SiteLinks({ sites, blueprint }: { sites: readonly GroupMember[]; blueprint?: string }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const names = memberNames(sites, blueprint);
  const { noun } = useSubjects();
  return (
    <ul className={classes.siteLinks} aria-label={`${sentence(noun)}s of this group`}>
      {sites.slice(0, showsAll ? undefined : FIRST).map(({ revision }, at) => (
        <li key={revision.id}>
          <LinkToRevision id={revision.id}>{names[at]}</LinkToRevision>
        </li>
      ))}
      {sites.length > FIRST && (
        <li>
          <UnstyledButton aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer' : `and ${(sites.length - FIRST).toLocaleString('en')} more`}
          </UnstyledButton>
        </li>
      )}
    </ul>
  );
}

export function UnreadableSites({ sites }: { sites: readonly (GroupMember & { error: string })[] }): ReactNode {
  const { noun } = useSubjects();
  if (sites.length === 0) return null;
  return (
    <Notice banner tone="warn" title={`These ${noun}s cannot be read, and are in no group:`}>
      <ul>
        {sites.map(({ variant, revision, error }) => (
          <li key={revision.id}>
            {variant ?? revision.id}: <Message text={error} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
