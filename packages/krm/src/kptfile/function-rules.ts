import { joinPaths } from '../files';
import type { Violation } from '../schemas/violations';
import { type FieldPath, formatPath } from '../values';
import type { Kptfile, PipelineFunction } from './kptfile';

const HOST = String.raw`[a-zA-Z\d][a-zA-Z\d.-]*(:\d+)?`;
const SEGMENT = String.raw`[a-z\d]+((\.|__?|-+)[a-z\d]+)*`;
const IMAGE = new RegExp(
  String.raw`^(${HOST}/)?${SEGMENT}(/${SEGMENT})*(:\w[\w.-]{0,127})?(@[a-z\d]+:[\da-fA-F]{32,})?$`,
);

/** The rules for a pipeline's steps that a schema cannot state. */
export function functionViolations({ pipeline }: Kptfile): Violation[] {
  return (['mutators', 'validators'] as const).flatMap((stage) =>
    (pipeline?.[stage] ?? []).flatMap((step, index) => checkStep(step, ['pipeline', stage, index])),
  );
}

function checkStep({ image, exec, configPath, configMap }: PipelineFunction, path: FieldPath): Violation[] {
  const step = `\`${formatPath(path)}\``;
  const rules: [broken: unknown, key: string, message: string][] = [
    [!image && !exec, 'image', `${step} names no function. Give it an \`image\`.`],
    [image && exec, 'exec', `${step} has both \`image\` and \`exec\`. Keep one of them.`],
    [
      image && !IMAGE.test(image),
      'image',
      `\`${image}\` is not an image name. It should look like \`set-labels:v0.2\`.`,
    ],
    [
      configPath && Object.keys(configMap ?? {}).length > 0,
      'configPath',
      `${step} has both \`configPath\` and \`configMap\`. Keep one of them.`,
    ],
    [
      configPath?.startsWith('/') || joinPaths(configPath ?? '').split('/')[0] === '..',
      'configPath',
      `\`${configPath}\` lies outside the package. Give \`configPath\` a path inside it.`,
    ],
  ];
  return rules
    .filter(([broken]) => broken)
    .map(([, key, message]) => ({ code: 'wrong-value', path: [...path, key], message }));
}
