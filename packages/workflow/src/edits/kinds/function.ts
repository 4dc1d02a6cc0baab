import {
  type Files,
  filesFromTexts,
  isError,
  KPTFILE,
  type PipelineFunction,
  sameFiles,
  withTexts,
} from '@veranda/krm';
import { builtInFunctions, findBuiltIn, type Renderer, resolveImage } from '@veranda/render';
import { z } from 'zod';
import { type Applied, badEdit, cannotEdit, type EditKind } from './kind';

const functionSchema = z.object({ image: z.string(), configMap: z.record(z.string(), z.string()).optional() });
const scriptSchema = z.object({ source: z.string() });

/** For files that are no package. */
const STAND_IN = filesFromTexts({
  [KPTFILE]:
    'apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n  annotations:\n    config.kubernetes.io/local-config: "true"\n',
});

const MOST_NOTES = 5;

export const functionEdit: EditKind<z.infer<typeof functionSchema>> = {
  schema: functionSchema,
  subject: 'files',
  titleOf({ image }): string {
    const builtIn = findBuiltIn(resolveImage(image));
    if (builtIn) return `Run ${builtIn.name}`;
    throw badEdit(
      `\`${image}\` is not built in. Name one of ${builtInFunctions
        .map(({ name }) => name)
        .sort()
        .join(', ')}.`,
    );
  },
  apply: (step, files, render) => runOnce(render, files, step),
};

export const scriptEdit: EditKind<z.infer<typeof scriptSchema>> = {
  schema: scriptSchema,
  subject: 'files',
  titleOf: () => 'Run a script',
  apply: ({ source }, files, render) => runOnce(render, files, { image: 'starlark', configMap: { source } }),
};

async function runOnce(render: Renderer, files: Files, step: PipelineFunction): Promise<Applied> {
  if (!findBuiltIn(resolveImage(step.image ?? ''))) throw badEdit('Only a built-in function can be run in bulk.');
  const isPackage = files.has(KPTFILE);
  const result = await render(isPackage ? files : new Map([...files, ...STAND_IN]), { instead: step, validate: false });
  // The step has no line in the Kptfile.
  const words = result.problems.map(({ file, line, message }) =>
    file === KPTFILE ? message : `${file}:${line}: ${message}`,
  );
  if (result.status !== 'clean') throw cannotEdit(words[result.problems.findIndex(isError)] ?? 'The function failed.');
  const edited = isPackage ? result.files : withTexts(result.files, [[KPTFILE, null]]);
  return { files: edited, isMatched: !sameFiles(edited, files), notes: words.slice(0, MOST_NOTES) };
}
