import { formatPath } from '@veranda/krm';
import type { PathStep, Subject } from './model';

/** `spec.containers[name=app].image` */
export function formatSteps(path: readonly PathStep[]): string {
  return path
    .map((step, index) => {
      if (typeof step !== 'string') {
        const fields = Object.entries(step).map(([key, value]) => `${key}=${value}`);
        return `[${fields.join(',')}]`;
      }
      const key = formatPath([step]);
      return index === 0 || key.startsWith('[') ? key : `.${key}`;
    })
    .join('');
}

export function subjectKey({ file, resource, path }: Subject): string {
  return [file, resource, formatSteps(path)].join('\n');
}
