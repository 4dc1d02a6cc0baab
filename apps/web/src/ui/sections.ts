/** The main navigation. A section opens on its first page, whose title line leads to the others. */
export const sections = {
  Inbox: [
    { to: '/', title: 'Inbox', keys: 'g i' },
    { to: '/drafts', title: 'Drafts and proposals', keys: 'g w' },
    { to: '/activity', title: 'Activity', keys: 'g y' },
  ],
  Packages: [
    { to: '/packages', title: 'Packages', keys: 'g p' },
    { to: '/revisions', title: 'Revisions', keys: 'g v' },
    { to: '/search', title: 'Search', keys: 'g s' },
  ],
  Fleet: [
    { to: '/fleet', title: 'Fleet', keys: 'g t' },
    { to: '/variants', title: 'Variants', keys: 'g a' },
  ],
  Rollouts: [{ to: '/rollouts', title: 'Rollouts', keys: 'g o' }],
  Settings: [
    { to: '/repositories', title: 'Repositories', keys: 'g r' },
    { to: '/clusters', title: 'Clusters', keys: 'g k' },
    { to: '/policies', title: 'Policies', keys: 'g l' },
  ],
} as const;

export type SectionName = keyof typeof sections;
export type SectionPage = (typeof sections)[SectionName][number];

export const sectionNames = Object.keys(sections) as SectionName[];

export function sectionWith(matches: (page: SectionPage) => boolean): SectionName | undefined {
  return sectionNames.find((name) => sections[name].some(matches));
}
