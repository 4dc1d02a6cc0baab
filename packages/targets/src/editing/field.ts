import {
  type FieldPath,
  type Files,
  identityKey,
  identityOf,
  isInside,
  isScalar,
  lineAt,
  mapAt,
  type PackageFile,
  parseYaml,
  type Scalar,
  textOf,
  type Value,
  type ValueMap,
  VerandaError,
  valueAt,
  visitEntries,
} from '@veranda/krm';
import { loadFiles } from '@veranda/store';
import { objectsOf, type TargetOutput } from '../output/output';
import { lineOf, type Target } from '../target';
import type { TargetIndex } from '../target-index';

/** A field of a target's output. */
export interface BuiltField {
  readonly resource: ValueMap;
  readonly path: FieldPath;
  readonly value: Scalar;
}

/** The single value that a line of an output holds. */
export function fieldAtLine(text: string, line: number): BuiltField {
  const part = parseYaml(text).parts.findLast((it) => it.line <= line);
  let found: BuiltField | undefined;
  const resource = mapAt(part?.document.value);
  if (part && resource) {
    visitEntries(part.document, ({ node, start, contentEnd }, path) => {
      if (isScalar(node.value) && lineAt(part, start) <= line && line <= lineAt(part, contentEnd - 1))
        found ??= { resource, path, value: node.value };
    });
  }
  if (found) return found;
  throw new VerandaError(
    'invalid',
    'no-such-field',
    `Line ${line} holds no single value. Choose a line such as \`replicas: 2\`.`,
  );
}

/** What a field has become in another build. A resource that was renamed is found by its place among those of its kind. */
export function valueIn(after: TargetOutput, before: TargetOutput, { resource, path }: BuiltField): Value | undefined {
  const keyOf = (value: Value): string => identityKey(identityOf(value));
  const alike = (output: TargetOutput): ValueMap[] => objectsOf(output).filter(({ kind }) => kind === resource.kind);
  const known = new Set(alike(before).map(keyOf));
  const own =
    alike(after).find((it) => keyOf(it) === keyOf(resource)) ?? alike(after).find((it) => !known.has(keyOf(it)));
  return valueAt(own, path);
}

/** A target in its repository, to try edits on. */
export class Experiment {
  constructor(
    readonly index: TargetIndex,
    readonly target: Target,
  ) {}

  /** Its files and those of what declares it, the outermost first. Only those of the directory can be edited. */
  files(): Promise<Files> {
    const paths = lineOf(this.target)
      .toReversed()
      .flatMap(({ inputs }) => inputs)
      .filter((path) => isInside(path, this.index.setting.directory));
    return loadFiles(this.index.layout.snapshot, paths).then(
      (files) =>
        new Map(
          paths.flatMap((path) =>
            textOf(files.get(path)) === undefined ? [] : [[path, files.get(path) as PackageFile]],
          ),
        ),
    );
  }

  /** The repository with new texts in some files. */
  with(texts: Texts): Promise<TargetIndex> {
    const { snapshot } = this.index.layout;
    return this.index.with(
      new Map(
        Object.entries(texts).map(([path, content]) => [
          path,
          { content, mode: snapshot.get(path)?.mode ?? 'regular' },
        ]),
      ),
    );
  }

  async valueAfter(texts: Texts, field: BuiltField): Promise<Value | undefined> {
    const output = await (await (await this.with(texts)).find(this.target.name))?.build();
    return output && valueIn(output, await this.target.build(), field);
  }
}

/** New texts, by paths from the root. */
export type Texts = Readonly<Record<string, string>>;
