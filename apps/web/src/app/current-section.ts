import { type SectionName, sectionWith } from '../ui/sections';
import { lists, roleOf } from '../variants/kinds';

/** The section that an address belongs to. `newKind` is the kind of object that is being made there. */
export function sectionAt(pathname: string, newKind = ''): SectionName | undefined {
  const [, first, second = ''] = pathname.split('/');
  // What a repository holds is no setting.
  if (first === 'repositories' && second !== '') return 'Packages';
  const list = first === 'objects' ? lists[roleOf(second === 'new' ? newKind : second)].link.to : `/${first}`;
  return sectionWith(({ to }) => to === list);
}
