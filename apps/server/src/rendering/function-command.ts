import { type ExternalFunction, type Image, resolveImage } from '@veranda/render';
import picomatch from 'picomatch';
import { split } from 'shlex';
import type { RunnerSettings } from './runner-settings';

export type FunctionCommand =
  | { readonly kind: 'program'; readonly words: readonly string[] }
  | { readonly kind: 'container'; readonly engine: string; readonly image: Image };

/** How the settings allow a function to run, if they do. A program is only ever one that they spell out. */
export function commandFor(settings: RunnerSettings, target: ExternalFunction): FunctionCommand | undefined {
  if ('exec' in target) {
    return settings.allowedExecs.includes(target.exec) ? { kind: 'program', words: split(target.exec) } : undefined;
  }
  const { image } = target;
  const words = mappedProgram(settings, image);
  if (words) return { kind: 'program', words };
  const { engine, images = [] } = settings.containers ?? {};
  const allowed = [image.repository, image.reference].some((name) => name && picomatch.isMatch(name, images));
  return engine && allowed ? { kind: 'container', engine, image } : undefined;
}

/** An entry for the exact tag comes before one for the whole repository. */
function mappedProgram({ executables }: RunnerSettings, image: Image): readonly string[] | undefined {
  const entries = Object.entries(executables);
  const hasVersion = (name: string): boolean => /[:@][^/]*$/.test(name);
  const [, words] =
    entries.find(([name]) => hasVersion(name) && resolveImage(name).reference === image.reference) ??
    entries.find(([name]) => !hasVersion(name) && resolveImage(name).repository === image.repository) ??
    [];
  return words;
}
