import { expect, it } from 'vitest';
import { bySite } from './selections';

it.each([
  ['eu us', ['prod eu', 'prod us']],
  ['staging-in-cluster prod-in-cluster', ['staging in-cluster', 'prod in-cluster']],
  ['dev prod', ['dev', 'prod']],
  [undefined, ['prod eu', ' eu']],
])('splits into %s the targets of %j', (parts, places) => {
  const subjects = places.map((place) => {
    const [environment = '', cluster = ''] = place.split(' ');
    return { repository: 'r', package: '.', target: place, site: { environment, cluster } };
  });
  expect(
    bySite(subjects)
      ?.map(({ part }) => part)
      .join(' '),
  ).toBe(parts);
});
