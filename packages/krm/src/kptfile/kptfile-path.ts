import { baseNameOf } from '../files';

export const KPTFILE = 'Kptfile';

export function isKptfilePath(path: string): boolean {
  return baseNameOf(path) === KPTFILE;
}
