import type { Files } from '@veranda/krm';
import type { Renderer } from '@veranda/render';

/** What a merge is held against. It can be given to a task. */
export interface MergeTools {
  readonly render: Renderer;
  /** The documents of an overlay's build that hold `mark`. Undefined if it does not build. */
  build(files: Files, overlay: string, mark: string): Promise<string[] | undefined>;
}
