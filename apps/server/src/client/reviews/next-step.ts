import type { Revision } from '@veranda/api';
import { EXIT, type Exit } from '../basics/command';
import { tell } from '../basics/terminal';

/** After a write to a draft. A script must not go on as if one with conflicts were finished. */
export function nextStepOf({ id, hasConflicts }: Revision): Exit {
  if (!hasConflicts) return EXIT.done;
  tell(`It has conflicts. See \`veranda conflicts ${id}\`, and \`veranda resolve ${id}\`.`);
  return EXIT.pending;
}
