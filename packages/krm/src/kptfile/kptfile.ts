import { cloneValue, isMap, type ValueMap } from '../values';
import { editDocument, editYamlFile } from '../yaml';

export const UPDATE_STRATEGIES = ['resource-merge', 'fast-forward', 'force-delete-replace', 'copy-merge'] as const;
export type UpdateStrategy = (typeof UPDATE_STRATEGIES)[number];

type Strings = Readonly<Record<string, string>>;

export interface Selector {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly labels?: Strings;
  readonly annotations?: Strings;
}

export interface PipelineFunction {
  readonly image?: string;
  readonly tag?: string;
  readonly exec?: string;
  readonly name?: string;
  readonly configPath?: string;
  readonly configMap?: Strings;
  readonly selectors?: readonly Selector[];
  readonly exclude?: readonly Selector[];
}

export interface GitUpstream {
  readonly repo?: string;
  readonly directory?: string;
  readonly ref?: string;
}

export interface Condition {
  readonly type: string;
  readonly status: 'True' | 'False' | 'Unknown';
  readonly reason?: string;
  readonly message?: string;
}

export interface Kptfile {
  readonly metadata?: { readonly name?: string; readonly labels?: Strings; readonly annotations?: Strings };
  readonly upstream?: { readonly git?: GitUpstream; readonly updateStrategy?: UpdateStrategy };
  readonly upstreamLock?: { readonly git?: GitUpstream & { readonly commit?: string } };
  readonly info?: {
    readonly description?: string;
    readonly keywords?: readonly string[];
    readonly readinessGates?: readonly { readonly conditionType: string }[];
  };
  readonly pipeline?: {
    readonly mutators?: readonly PipelineFunction[];
    readonly validators?: readonly PipelineFunction[];
  };
  readonly status?: { readonly conditions?: readonly Condition[] };
}

/** Changes a Kptfile's data and splices the change into its text. Text that does not parse is returned as it is. */
export function editKptfile(text: string, change: (kptfile: ValueMap) => void): string {
  return editYamlFile(text, ({ document }) => {
    if (!isMap(document.value)) return undefined;
    const value = cloneValue(document.value);
    change(value);
    return editDocument(document, value);
  });
}
