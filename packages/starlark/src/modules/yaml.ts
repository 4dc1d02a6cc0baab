import { checkProgress, paid, spend } from '../budget';
import { type Data, fromStarlark, toStarlark } from '../data';
import { fail } from '../errors';
import type { Module } from '../evaluate/scope';
import { builtins } from '../values/builtin';
import { expectString } from '../values/expect';
import { namespace } from '../values/struct';

/** The message of whatever these throw becomes an error of the script. */
type YamlCodec = { parse(text: string): Data; stringify(data: Data): string };

const STEPS_PER_CHARACTER = 4;
const STEPS_PER_NODE = 32;

function consult<T>(work: () => T): T {
  checkProgress();
  try {
    return work();
  } catch (error) {
    return fail(error instanceof Error ? error.message : String(error));
  }
}

/** The codec cannot be interrupted, so its work is paid for before it starts. */
function payForWriting(data: Data, depth = 0): void {
  spend(STEPS_PER_NODE + depth + (typeof data === 'string' ? data.length : 0));
  if (typeof data === 'object' && data) for (const item of Object.values(data)) payForWriting(item, depth + 1);
}

/** The module to offer as `encoding/yaml.star`. */
export function yamlModule(codec: YamlCodec): Module {
  const members = builtins(
    {
      loads: [
        'source',
        (source) => {
          const text = paid(expectString(source, 'source'));
          spend(STEPS_PER_CHARACTER * text.length);
          return toStarlark(consult(() => codec.parse(text)));
        },
      ],
      dumps: [
        'source',
        (source) => {
          const data = fromStarlark(source);
          payForWriting(data);
          return paid(consult(() => codec.stringify(data)));
        },
      ],
    },
    'yaml.',
  );
  return { yaml: namespace('yaml', members) };
}
