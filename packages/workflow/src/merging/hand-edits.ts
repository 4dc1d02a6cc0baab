import { type Files, fingerprint, sameValue, type Value } from '@veranda/krm';
import {
  type Address,
  addressFollower,
  type ChangedField,
  contentOf,
  readField,
  valuesLike,
  writeField,
} from '@veranda/merge';
import type { Renderer } from '@veranda/render';
import { originOf, type PipelineRun, runMutators } from './pipeline-run';
import { settersIn } from './setter-values';

/** One version of a package, asked about the fields that a run changed in another. */
export class Witness {
  readonly #follow: (address: Address) => Address | undefined;

  constructor(
    private readonly run: PipelineRun,
    readonly files: Files,
  ) {
    this.#follow = addressFollower(run.input, files);
  }

  addressOf({ before }: ChangedField): Address | undefined {
    return this.#follow(before);
  }

  valuesOf(field: ChangedField, files = this.files): (Value | undefined)[] {
    const address = this.addressOf(field);
    return address ? valuesLike(files, address) : [undefined];
  }

  /** Whether it has the value that the run overwrote. With `files`, whether a later state of it has. */
  holds(field: ChangedField, files = this.files): boolean {
    const { value } = readField(this.run.input, field.before);
    return this.valuesOf(field, files).some((held) => sameValue(held, value));
  }

  /** Whether it fills the field from a setter that the run's input no longer has on it. */
  losesSetter(field: ChangedField): boolean {
    const now = settersIn(readField(this.run.input, field.before).lineComment);
    const own = settersIn(readField(this.files, this.addressOf(field) ?? field.before).lineComment);
    return own.some((setter) => !now.includes(setter));
  }

  /**
   * Sorts out the fields that it holds: those that its own pipeline `wrote`, and those that this would overwrite too.
   * Not every function tells what it would set, so each field is also given another value, to see if it comes back.
   */
  async examine(
    render: Renderer,
    fields: readonly ChangedField[],
  ): Promise<{ wrote: ChangedField[]; overwrites: ChangedField[] }> {
    const held = fields.filter((field) => this.holds(field));
    if (held.length === 0) return { wrote: [], overwrites: [] };
    const own = await runMutators(render, this.files, true);
    const stable = held.filter((field) => this.holds(field, own.files));
    const cited = stable.filter((field) => originOf(own, this.addressOf(field) ?? field.before));
    const doubtful = stable.filter((field) => !cited.includes(field));
    const probe = doubtful.reduce((files, field) => this.#withRendered(files, field), this.files);
    const probed = probe === this.files ? own : await runMutators(render, probe);
    const restored = doubtful.filter((field) => !this.holds(field, probe) && this.holds(field, probed.files));
    return { wrote: [...cited, ...restored], overwrites: held.filter((field) => !stable.includes(field)) };
  }

  #withRendered(files: Files, field: ChangedField): Files {
    const { lineComment: _mark, ...content } = contentOf(readField(this.run.files, field.after).text);
    return writeField(files, this.addressOf(field) ?? field.before, content);
  }
}

/** Whether the lines or entries that someone added to `bases` are all still there, and those removed still gone. */
export function editSurvives(
  bases: readonly (Value | undefined)[],
  written: Value | undefined,
  rendered: Value | undefined,
): boolean {
  const [before, after] = [piecesOf(written), piecesOf(rendered)];
  if (!before || !after) return false;
  const given = bases.map((base) => piecesOf(base) ?? []);
  const added = before.filter((piece) => !given.some((pieces) => pieces.includes(piece)));
  const removed = (given[0] ?? []).filter((piece) => !before.includes(piece));
  const isEdit = added.length + removed.length > 0;
  return isEdit && added.every((piece) => after.includes(piece)) && !removed.some((piece) => after.includes(piece));
}

export function piecesOf(value: Value | undefined): string[] | undefined {
  if (Array.isArray(value)) return value.map(fingerprint);
  return typeof value === 'string' && value.includes('\n') ? value.split('\n') : undefined;
}
