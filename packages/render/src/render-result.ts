import type { FieldPath, Files, PipelineFunction, Problem, Severity } from '@veranda/krm';

/** `incomplete`: nothing failed, but a function could not run. Only a `clean` render may be proposed. */
export type RenderStatus = 'clean' | 'failed' | 'incomplete';

/** A field in a file, by its path from the root of the rendered package and a line from 1. */
export interface FieldPlace {
  readonly file: string;
  readonly line: number;
}

/** Something that a function reported. */
export interface StepResult {
  readonly severity: Severity;
  readonly message: string;
  /** `Kind/name` */
  readonly resource?: string;
  readonly field?: string;
  readonly place?: FieldPlace;
}

export interface RenderStep {
  /** The folder of the package whose pipeline this is; the root is the empty string. */
  readonly package: string;
  readonly stage: 'mutator' | 'validator';
  /** The image or executable as the Kptfile names it. */
  readonly function: string;
  readonly name?: string;
  /** The step's entry in its Kptfile. */
  readonly place: FieldPlace;
  /** `skipped`: an earlier step failed. `unavailable`: nothing here can run it. `waived`: the same, but accepted. */
  readonly outcome: 'passed' | 'failed' | 'skipped' | 'unavailable' | 'waived';
  /** For an image that did not run: the built-in one that it seems a misspelling of. */
  readonly suggestion?: string;
  readonly milliseconds: number;
  readonly results: readonly StepResult[];
  readonly log: string;
  /** With `explain`, the files that the step changed; null where a file does not exist. */
  readonly changes: readonly { readonly file: string; readonly before: string | null; readonly after: string | null }[];
}

/** A field that the pipeline sets, whether or not this render had to change it. */
export interface FieldOrigin extends FieldPlace {
  readonly endLine: number;
  /** `Kind/name` */
  readonly resource: string;
  /** Empty for a resource that a function generated. */
  readonly path: FieldPath;
  /** The position in `steps` of the last function to set it. */
  readonly step: number;
  /** Whether it differs from the input of the render. */
  readonly changed: boolean;
  /** The config values or fields that it was made from. */
  readonly sources: readonly { readonly name: string; readonly value: string; readonly place?: FieldPlace }[];
}

/** Something wrong with what would be deployed. */
export interface OutputFinding extends Problem {
  /** `Kind/name` */
  readonly resource: string;
  /** The same for the same fault, wherever it lies and whatever its resource is called. */
  readonly signature: string;
  /** Whether this render wrote the value. */
  readonly isNewlySet?: boolean;
}

export interface RenderResult {
  readonly status: RenderStatus;
  /**
   * After a failure, the input, unless the package asks to save on failure. After an incomplete render, the work
   * of every function that could run. Places in `problems`, `steps` and `origins` refer to these files.
   */
  readonly files: Files;
  /** Why it is not clean, and any warnings. */
  readonly problems: readonly Problem[];
  /** About the resources that are deployed without kustomize. They leave `status` alone. Absent after a failure. */
  readonly findings?: readonly OutputFinding[];
  readonly steps: readonly RenderStep[];
  /** Filled only with `explain`. */
  readonly origins: readonly FieldOrigin[];
}

export interface RenderRequest {
  /** Also work out each step's changes and each field's origin. */
  readonly explain?: boolean;
  /** False for output that is only compared and never deployed. The result then has no `findings`. */
  readonly validate?: boolean;
  /** Functions, as in `RenderStep.function`, whose absence does not make the render incomplete. */
  readonly waived?: readonly string[];
  /** Runs this function over the package in place of all its pipelines, as `kpt fn eval` does. */
  readonly instead?: PipelineFunction | undefined;
}

/** Never rejects because of what a package holds: that gives a `failed` result. */
export type Renderer = (files: Files, request?: RenderRequest) => Promise<RenderResult>;
