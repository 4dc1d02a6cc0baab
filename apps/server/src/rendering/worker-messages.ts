import type { Files } from '@veranda/krm';
import type { ExternalFunction, ProgramOutput, RenderRequest, RenderResult, RenderStep } from '@veranda/render';

export type StepInProgress = Pick<RenderStep, 'function' | 'place'>;

/** A result that names only the files that changed, so that the others are not copied back. Null deletes. */
export interface Outcome extends Omit<RenderResult, 'files'> {
  readonly changed: readonly (readonly [string, string | null])[];
}

export type ProgramReply = { readonly output: ProgramOutput } | { readonly fault: string };

export type ToWorker =
  | { readonly type: 'render'; readonly files: Files; readonly request: RenderRequest }
  | ({ readonly type: 'program-ended' } & ProgramReply);

/** Programs are started by the main thread: a worker that is terminated could not end its own. */
export type FromWorker =
  | { readonly type: 'started' }
  | { readonly type: 'step'; readonly step: StepInProgress }
  | { readonly type: 'run-program'; readonly target: ExternalFunction; readonly input: string }
  | { readonly type: 'done'; readonly outcome: Outcome };
