import type { CatalogFunction, KindName } from '@veranda/api';
import {
  baseNameOf,
  childSchema,
  customKinds,
  filesFromTexts,
  folderOf,
  freeTextIn,
  isClusterScoped,
  isKptfilePath,
  isKustomizationPath,
  joinApiVersion,
  joinPaths,
  KUSTOMIZATION_SCHEMA,
  listAt,
  parseYaml,
  type Schema,
  SETS_ASIDE,
  splitApiVersion,
  stringAt,
  unlistedParts,
  type Value,
} from '@veranda/krm';
import { functionOf, kptfileSchema, STAGES, withFields, withSettings } from './function-schemas';
import type { SchemaServer } from './schema-server';

export type Texts = Readonly<Record<string, string>>;

const KUSTOMIZE = 'kustomize.config.k8s.io';
const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };
const CRD = 'CustomResourceDefinition';

/** The files of a package that say something about its other files. */
export function definingFiles(texts: Texts): Texts {
  const defines = ([path, text]: [string, string]): boolean =>
    isKptfilePath(path) || isKustomizationPath(path) || SETS_ASIDE.includes(baseNameOf(path)) || text.includes(CRD);
  return Object.fromEntries(Object.entries(texts).filter(defines));
}

export function kindNameOf(document: Value | undefined): KindName {
  return { apiVersion: stringAt(document, 'apiVersion') ?? '', kind: stringAt(document, 'kind') ?? '' };
}

export function kindLabel({ apiVersion, kind }: KindName): string {
  return `${kind} (${apiVersion})`;
}

/** Finds the schema of a document: in the package's own CRDs first, then on the server. */
export class SchemaLibrary {
  constructor(
    private readonly server: SchemaServer,
    private readonly files: Texts,
    private readonly revisionId?: string,
  ) {}

  async kinds(): Promise<KindName[]> {
    const own = this.#ownKinds('').map(({ apiVersion, kind }) => ({ apiVersion, kind }));
    const kustomize = [
      { apiVersion: `${KUSTOMIZE}/v1beta1`, kind: 'Kustomization' },
      { apiVersion: `${KUSTOMIZE}/v1alpha1`, kind: 'Component' },
    ];
    const all = [...own, ...(await this.server.kinds()), ...kustomize];
    return [...new Map(all.map((name) => [kindLabel(name), name])).values()];
  }

  /** Without the package's own, which cost a reading of all its CRDs. */
  serverKinds(): Promise<readonly KindName[]> {
    return this.server.kinds();
  }

  functions(): Promise<readonly CatalogFunction[]> {
    return this.server.functions();
  }

  async schemaOf(path: string, document: Value | undefined): Promise<Schema | undefined> {
    const name = kindNameOf(document);
    if (isKptfilePath(path)) return kptfileSchema(document, await this.server.functions());
    const isKustomization = name.apiVersion
      ? splitApiVersion(name.apiVersion).group === KUSTOMIZE
      : isKustomizationPath(path);
    if (isKustomization) return KUSTOMIZATION_SCHEMA;
    if (name.apiVersion === '' && this.revisionId) return this.server.values(this.revisionId, path);
    const schema = await this.#schemaOfKind(name);
    const step = kindLabel(name) === kindLabel(CONFIG_MAP) ? this.#stepConfiguredBy(path) : undefined;
    return schema && step ? withSettings(schema, 'data', functionOf(step, await this.server.functions())) : schema;
  }

  /** Whether a file need not be YAML, as a chart's template need not. */
  isFreeText(path: string, text: string): boolean {
    return freeTextIn(filesFromTexts({ ...this.files, [path]: text }))(path);
  }

  /** Whether a step of a pipeline takes its config from a file. */
  isFunctionConfig(path: string): boolean {
    return this.#stepConfiguredBy(path) !== undefined;
  }

  /** Whether a kustomization uses a file as a patch, which need hold only the fields that it changes. */
  isPatch(path: string): boolean {
    return this.#documents(isKustomizationPath).some(({ folder, value }) => {
      const files = listAt(value, 'patches').map((patch) => stringAt(patch, 'path') ?? patch);
      return [...files, ...listAt(value, 'patchesStrategicMerge')].some(
        (file) => typeof file === 'string' && joinPaths(folder, file) === path,
      );
    });
  }

  async #schemaOfKind(name: KindName): Promise<Schema | undefined> {
    const isIt = ({ apiVersion, kind }: KindName): boolean => apiVersion === name.apiVersion && kind === name.kind;
    const served = async (): Promise<Schema | undefined> =>
      (await this.server.kinds()).some(isIt) ? this.server.schema(name) : undefined;
    if (name.kind === '' || isClusterScoped(name.apiVersion, name.kind) !== undefined) return served();
    const schema = this.#ownKinds(name.kind).find(isIt)?.schema() ?? (await served());
    // Only the built-in kinds come with words for their metadata.
    const metadata = schema && childSchema(await this.server.schema(CONFIG_MAP), 'metadata');
    return metadata && withFields(schema, { metadata });
  }

  /** CRDs run to megabytes, so only the files that mention the kind are parsed. */
  #ownKinds(mentioning: string): (KindName & { schema(): Schema })[] {
    return this.#documents((_path, text) => text.includes(CRD) && text.includes(mentioning))
      .flatMap(({ value }) => customKinds(value))
      .map(({ group, version, kind, schema }) => ({ apiVersion: joinApiVersion(group, version), kind, schema }));
  }

  #stepConfiguredBy(path: string): Value | undefined {
    return this.#documents(isKptfilePath)
      .flatMap(({ folder, value }) =>
        STAGES.flatMap((stage) => listAt(value, 'pipeline', stage)).filter(
          (step) => joinPaths(folder, stringAt(step, 'configPath') ?? '') === path,
        ),
      )
      .at(0);
  }

  #documents(wanted: (path: string, text: string) => boolean): { folder: string; value: Value }[] {
    return Object.entries(this.files)
      .filter(([path, text]) => wanted(path, text))
      .flatMap(([path, text]) =>
        unlistedParts(parseYaml(text)).map(({ document }) => ({
          folder: folderOf(path),
          value: document.value ?? null,
        })),
      );
  }
}
