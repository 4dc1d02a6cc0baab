import type { PipelineFunction } from '@veranda/krm';
import type { PackageAddress } from '../../catalog/revision';

export type Strings = Readonly<Record<string, string>>;

export const STAGES = ['mutators', 'validators'] as const;
export type Stage = (typeof STAGES)[number];

export interface Upstream extends PackageAddress {
  readonly revision?: number;
  readonly workspaceName?: string;
}

export interface Injector {
  readonly group?: string;
  readonly version?: string;
  readonly kind?: string;
  readonly name: string;
}

interface Policies {
  readonly adoptionPolicy?: 'adoptNone' | 'adoptExisting';
  readonly deletionPolicy?: 'delete' | 'orphan';
  readonly labels?: Strings;
  readonly annotations?: Strings;
}

export interface ContextEdits {
  readonly data?: Strings;
  readonly removeKeys?: readonly string[];
}

export interface VariantSpec extends Policies {
  readonly upstream: Upstream;
  readonly downstream: PackageAddress;
  readonly packageContext?: ContextEdits;
  readonly pipeline?: { readonly [S in Stage]?: readonly PipelineFunction[] };
  readonly injectors?: readonly Injector[];
}

export interface LabelSelector {
  readonly matchLabels?: Strings;
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
    readonly values?: readonly string[];
  }[];
}

export type MapExpressions = readonly Partial<Record<'key' | 'keyExpr' | 'value' | 'valueExpr', string>>[];

export interface Template extends Policies {
  readonly downstream?: Partial<Record<'repo' | 'repoExpr' | 'package' | 'packageExpr', string>>;
  readonly labelExprs?: MapExpressions;
  readonly annotationExprs?: MapExpressions;
  readonly packageContext?: ContextEdits & {
    readonly dataExprs?: MapExpressions;
    readonly removeKeyExprs?: readonly string[];
  };
  readonly pipeline?: {
    readonly [S in Stage]?: readonly (PipelineFunction & { readonly configMapExprs?: MapExpressions })[];
  };
  readonly injectors?: readonly (Partial<Injector> & { readonly nameExpr?: string })[];
}

export interface SetTarget {
  readonly repositories?: readonly { readonly name: string; readonly packageNames?: readonly string[] }[];
  readonly repositorySelector?: LabelSelector;
  readonly objectSelector?: LabelSelector & { readonly apiVersion: string; readonly kind: string };
  readonly template?: Template;
}

export interface SetSpec {
  readonly upstream: Upstream;
  readonly targets: readonly SetTarget[];
}

/** `repository/package`. A repository's name holds no slash. */
export function addressOf({ repo, package: name }: PackageAddress): string {
  return `${repo}/${name}`;
}
