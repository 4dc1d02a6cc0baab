import type { Problem } from '../problems';
import { remembered } from '../remembered';
import { childSchema, type Schema } from '../schemas/schema';
import { violationProblems } from '../schemas/violation-problems';
import { findViolations, type Violation } from '../schemas/violations';
import { isMap, setField, stringAt, type Value, type ValueMap } from '../values';
import { asWritten, parseYaml, parseYamlOnce, syntaxProblems, type YamlFile } from '../yaml';
import { functionViolations } from './function-rules';
import type { Kptfile } from './kptfile';
import { KPTFILE } from './kptfile-path';
import { KPTFILE_SCHEMA } from './kptfile-schema';
import { oversizeProblem } from './oversize';

export interface KptfileReading {
  /** The parts that are well formed, so that a package with a mistake in its Kptfile still shows its upstream. */
  readonly kptfile: Kptfile;
  readonly problems: readonly Problem[];
}

/** Reads a Kptfile as strictly as kpt does. `file` is its path, for the problems. */
export function readKptfile(text: string, file: string = KPTFILE): KptfileReading {
  const oversize = oversizeProblem(file, text);
  if (oversize) return { kptfile: {}, problems: [oversize] };
  return file === KPTFILE ? rootReadingOf(parseYaml(text)) : readParsed(parseYaml(text), file, violationsOf);
}

/** One upgrade asks a dozen times. Kept for as long as the parse is. */
const rootReadingOf = remembered((yaml: YamlFile) => readParsed(yaml, KPTFILE, violationsOf));

/** What `readKptfile` finds, for a caller who keeps it. No cache then holds the text's tree. */
export function readKptfileOnce(text: string): Kptfile {
  return readParsed(parseYamlOnce(text), KPTFILE, () => []).kptfile;
}

function readParsed(yaml: YamlFile, file: string, check: typeof violationsOf): KptfileReading {
  const broken = syntaxProblems(file, yaml);
  if (broken.length > 0) return { kptfile: {}, problems: broken };
  const [part, extra] = yaml.parts.filter(({ document }) => document.root);
  const refusal = (line: number, message: string): KptfileReading => ({
    kptfile: {},
    problems: [{ code: 'bad-kptfile', severity: 'error', file, line, message }],
  });
  if (!part?.document.root)
    return refusal(1, 'The Kptfile is empty. It needs `apiVersion`, `kind` and `metadata.name`.');
  if (extra) return refusal(extra.line, 'A Kptfile holds one document. Move this one to a .yaml file.');

  const value = asWritten(part.document.root.node);
  const kptfile = (wellFormed(value, KPTFILE_SCHEMA) ?? {}) as Kptfile;
  return { kptfile, problems: violationProblems(file, part, check(value, kptfile)) };
}

function violationsOf(value: Value, kptfile: Kptfile): readonly Violation[] {
  const shape = outdatedVersion(value) ?? findViolations(value, KPTFILE_SCHEMA);
  return shape.length > 0 ? shape : functionViolations(kptfile);
}

function outdatedVersion(value: Value): Violation[] | undefined {
  const version = stringAt(value, 'apiVersion');
  if (!version?.startsWith('kpt.dev/v1alpha')) return undefined;
  const message = `This Kptfile is in the outdated format \`${version}\`. Migrate the package to \`kpt.dev/v1\`.`;
  return [{ code: 'wrong-value', path: ['apiVersion'], message }];
}

/** Drops whatever does not have the type that the schema gives it. Every scalar is a string here. */
function wellFormed(value: Value, schema: Schema | undefined): Value | undefined {
  if (schema?.type === 'array') {
    return Array.isArray(value)
      ? value.flatMap((item) => [wellFormed(item ?? {}, schema.items)].filter((kept) => kept !== undefined))
      : undefined;
  }
  if (schema?.type === 'string')
    return typeof value === 'string' && (schema.enum?.includes(value) ?? true) ? value : undefined;
  if (!schema || !isMap(value)) return undefined;
  const map: ValueMap = {};
  for (const [key, child] of Object.entries(value)) {
    // As in kpt, a label or setter with nothing after its colon is the empty string.
    const kept = wellFormed(child ?? (schema.additionalProperties ? '' : null), childSchema(schema, key));
    if (kept !== undefined) setField(map, key, kept);
  }
  return map;
}
