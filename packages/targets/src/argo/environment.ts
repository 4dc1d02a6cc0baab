import type { Value, ValueMap } from '@veranda/krm';
import type { Application } from './source';

/** The variables that Argo CD fills into a source's options. */
export class Environment {
  readonly gaps: string[] = [];
  readonly #known: ReadonlyMap<string, Value | undefined>;

  constructor({ path, repoURL, targetRevision }: ValueMap, { name, namespace, project }: Application) {
    const known = {
      NAME: name,
      NAMESPACE: namespace,
      PROJECT_NAME: project,
      SOURCE_PATH: path,
      SOURCE_REPO_URL: repoURL,
      SOURCE_TARGET_REVISION: targetRevision,
    };
    this.#known = new Map(Object.entries(known).map(([key, value]) => [`ARGOCD_APP_${key}`, value]));
  }

  fill(text: string): string {
    return text.replace(/\$(?:(\$)|\{(\w+)\}|(\w+))/g, (written, dollar: string | undefined, braced, bare) => {
      const name: string = braced ?? bare ?? '';
      if (this.#known.has(name) || !/^(ARGOCD|KUBE)_/.test(name)) return dollar ?? String(this.#known.get(name) ?? '');
      this.gaps.push(`It uses ${name}, which only Argo CD knows.`);
      return written;
    });
  }
}
