import type { Repository } from '@veranda/api';
import { hasWords } from '../ui/words';

/** Those whose name, address, description or labels hold every word. `porch:prod` finds those of the cluster `prod`. */
export function searchRepositories(repositories: readonly Repository[], search = ''): Repository[] {
  return repositories.filter(({ name, url, description, labels, porch }) => {
    const pairs = Object.entries(labels).map((label) => label.join('='));
    return hasWords([name, url, description, ...pairs, porch && `porch:${porch.cluster}`].join(' '), search);
  });
}
