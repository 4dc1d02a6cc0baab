import type { Files } from '@veranda/krm';
import type { Renderer } from '@veranda/render';

/** What a merge is held against. It can be given to a task. */
export interface MergeTools {
  readonly render: Renderer;
  /** The documents of an overlay's build that hold `mark`. Undefined if it does not build. */
  build(files: Files, overlay: string, mark: string): Promise<string[] | undefined>;
  /** In the package `.`: what a target of any kind deploys. It runs tasks, so no task in a worker may ask. */
  output(files: Files, target: string, path: string): Promise<string | undefined>;
}
