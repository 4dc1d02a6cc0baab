import { formatSteps, type Subject } from '@veranda/merge';

export function subjectOf({ file, resource, path }: Subject): Subject {
  return { file, resource, path };
}

/** Whether one is the other, or lies inside it. */
export function overlap(a: Subject, b: Subject): boolean {
  const isSameResource = a.resource === null || b.resource === null || a.resource === b.resource;
  return a.file === b.file && isSameResource && pathsOverlap(a, b);
}

export function pathsOverlap(a: Subject, b: Subject): boolean {
  const shared = Math.min(a.path.length, b.path.length);
  return formatSteps(a.path.slice(0, shared)) === formatSteps(b.path.slice(0, shared));
}

/** For example: `spec.replicas in web.yaml`. */
export function describeSubject({ file, path }: Subject): string {
  return path.length > 0 ? `${formatSteps(path)} in ${file}` : file;
}
