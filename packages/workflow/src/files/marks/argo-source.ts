// Argo CD lays this file over the `source` of an Application whose path is the file's folder.
import { LOCAL_CONFIG, parseYaml, stringAt, stringifyYaml, valueAt } from '@veranda/krm';
import { SKIP_MARKER } from './skip-marker';

export const ARGO_SOURCE = '.argocd-source.yaml';

const API_VERSION = 'veranda.dev/v1alpha1';
const KIND = 'ArgoCDSource';

export interface DirectoryOptions {
  readonly recurse: boolean;
  /** Files, and folders with a slash at the end. */
  readonly excluded: readonly string[];
}

/** It is a local config resource too, since kpt and Config Sync refuse other YAML. Argo CD ignores those fields. */
export function argoSourceText({ recurse, excluded }: DirectoryOptions): string {
  const globs = excluded.map((path) => path.replace(/[\\*?[\]{},]/g, '\\$&').replace(/\/$/, '/*'));
  const exclude = globs.length > 1 ? `{${globs.join(',')}}` : globs[0];
  return `${SKIP_MARKER}\n# Written anew with each revision. To set these options yourself, replace the whole file.\n${stringifyYaml(
    {
      apiVersion: API_VERSION,
      kind: KIND,
      metadata: { name: 'argocd-source', annotations: { [LOCAL_CONFIG]: 'true' } },
      directory: { ...(recurse && { recurse }), ...(exclude && { exclude }) },
    },
  )}`;
}

export function isOwnArgoSource(text: string): boolean {
  const value = parseYaml(text).parts[0]?.document.value;
  return stringAt(value, 'apiVersion') === API_VERSION && stringAt(value, 'kind') === KIND;
}

/** Which files Argo CD reads with these options, which may be a user's. */
export function argoFileFilter(text = ''): (path: string) => boolean {
  const value = parseYaml(text).parts.find(({ document }) => document.root)?.document.value;
  const recurses = valueAt(value, ['directory', 'recurse']) === true;
  const [include, exclude] = ['include', 'exclude'].map((key) => globAt(stringAt(value, 'directory', key)));
  return (path) => (recurses || !path.includes('/')) && (include?.test(path) ?? true) && !exclude?.test(path);
}

const GLOB_SYNTAX: Readonly<Record<string, string>> = { '*': '.*', '?': '.', '{': '(?:', '}': ')', ',': '|' };

/** In Argo CD's globs, `*` matches slashes too. One that is malformed matches nothing. */
function globAt(glob: string | undefined): RegExp | undefined {
  if (!glob) return undefined;
  const source = glob.replace(/\\.|\[[^\]]+\]|\*+|[^\w]/gs, (token) => {
    if (token.startsWith('[') && token.length > 1) return token.replace(/^\[!/, '[^');
    const syntax = token === ',' && !glob.includes('{') ? undefined : GLOB_SYNTAX[token.charAt(0)];
    return syntax ?? token.slice(-1).replace(/\W/, '\\$&');
  });
  try {
    return new RegExp(`^(?:${source})$`);
  } catch {
    return /(?!)/;
  }
}
