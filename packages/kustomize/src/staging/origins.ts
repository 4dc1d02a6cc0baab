import { joinPaths, stringifyYaml } from '@veranda/krm';

/** Where something on the stage came from, as kustomize would say had it fetched that itself. */
export interface Origin {
  readonly path: string;
  readonly repo?: string | undefined;
  readonly ref?: string | undefined;
}

/** The text of an annotation that `buildMetadata` asks for. */
const ANNOTATION =
  /^( +)(?:config\.kubernetes\.io\/origin|alpha\.config\.kubernetes\.io\/transformations): \|\n(?:\1 .*\n)+/gm;
const PLACE = /^([ -]+)(path|configuredIn): (.+)$/gm;

/**
 * Puts the true origins in place of the scratch folder's paths, which count from the built `folder`. `originOf` takes a
 * path on the stage, and gives a local one from there too.
 */
export function withOrigins(built: string, folder: string, originOf: (path: string) => Origin | undefined): string {
  return built.replace(ANNOTATION, (annotation) =>
    annotation.replace(PLACE, (line, lead: string, key: string, written: string) => {
      const origin = originOf(joinPaths(folder, written));
      if (!origin) return line;
      const { path, repo, ref } = origin;
      const source = { ...(repo && { repo }), ...(ref && { ref }) };
      const fields = stringifyYaml(key === 'path' ? { path, ...source } : { ...source, configuredIn: path });
      return lead + fields.trimEnd().replaceAll('\n', `\n${' '.repeat(lead.length)}`);
    }),
  );
}

/** Kustomize reads the address of a file as that of a repository, `owner/name`, with a path in it. */
export function originOfDownload(address: string): Origin {
  const [, repo, path, query = ''] = /^(\w+:\/\/[^/]+\/[^/?]+\/[^/?]+)\/?([^?]*)(?:\?(.*))?$/.exec(address) ?? [];
  return repo ? { repo, path: path || '.', ref: query.replace(/^\w+=/, '') } : { path: address.replace('://', ':/') };
}
