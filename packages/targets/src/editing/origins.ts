import { type Files, identityOf, isScalar, textOf, textsOf } from '@veranda/krm';
import type { BuiltField, Experiment, Texts } from './field';

/** A piece of a file that goes into a field. */
export interface Origin {
  readonly file: string;
  readonly line: number;
  readonly offset: number;
  readonly text: string;
}

/** Each costs a build. */
const MOST_TRIED = 8;
/** Keys whose value ends up in a field of another name. */
const CARRIERS = /^(value|count|newTag|newName|digest|tag|repository|registry|namePrefix|nameSuffix|namespace)$/;
/** `key: value`, `- value` or `KEY=value`, also inside a patch or values that are written as text. */
const SETTING = /(?:["']?([\w./-]+)["']?(?:: +|=)|- +)["']?([^\s"'#,{}[\]](?:[^\n"'#,{}[\]]*[^\s"'#,{}[\]])?)/dg;

/**
 * The lines that set a field, the likeliest first. Neither kustomize nor Helm tells, so each line that could be one is
 * changed, and counts if the change comes out in the field.
 */
export async function originsOf(experiment: Experiment, field: BuiltField): Promise<Origin[]> {
  const files = await experiment.files();
  const candidates = await experiment.index.builder.compute(likelyOrigins, files, field);
  const tried = candidates.map(async (origin) => {
    const probe = otherThan(origin.text);
    const value = await experiment.valueAfter(replacing(files, origin, probe), field);
    return isScalar(value) && value !== field.value && String(value).includes(probe) ? [origin] : [];
  });
  return (await Promise.all(tried)).flat();
}

export function replacing(files: Files, { file, offset, text }: Origin, replacement: string): Texts {
  const written = textOf(files.get(file)) ?? '';
  return { [file]: written.slice(0, offset) + replacement + written.slice(offset + text.length) };
}

/** Of the same type, and likely to pass a chart's schema. */
function otherThan(text: string): string {
  if (text === 'true' || text === 'false') return String(text === 'false');
  return /\d/.test(text) ? text.replace(/\d(?!.*\d)/s, (digit) => String((Number(digit) % 9) + 1)) : `${text}x`;
}

export function likelyOrigins(files: Files, { resource, path, value }: BuiltField): Origin[] {
  const [wanted, key, { kind, name }] = [
    String(value),
    String(path.findLast((step) => typeof step === 'string')),
    identityOf(resource),
  ];
  const found = Object.entries(textsOf(files)).flatMap(([file, text]) => {
    const isAbout =
      Number(text.includes(`kind: ${kind}`)) +
      Number([...text.matchAll(/name: (\S+)/g)].some(([, it = '']) => name.includes(it)));
    const settings: (Origin & { rank: number })[] = [];
    let offset = 0;
    for (const [at, row] of text.split('\n').entries()) {
      // An entry of a list may be a map, so its first field is looked at too.
      for (const written of new Set([row, row.replace(/^( *)- /, '$1  ')])) {
        for (const { 1: own = '', 2: piece = '', indices } of written.trimStart().startsWith('#')
          ? []
          : written.matchAll(SETTING)) {
          if (piece !== wanted && !(piece.length > 2 && wanted.includes(piece))) continue;
          const rank =
            3 * Number(piece === wanted) +
            (own === key
              ? 3
              : CARRIERS.test(own) || own.includes(key.slice(0, 5))
                ? 4 - 2 * Number(piece === wanted)
                : 0) +
            isAbout / 2;
          settings.push({ file, line: at + 1, offset: offset + (indices?.[2]?.[0] ?? 0), text: piece, rank });
        }
      }
      offset += row.length + 1;
    }
    return [...new Map(settings.map((it) => [it.offset, it])).values()];
  });
  return found
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MOST_TRIED)
    .map(({ rank: _rank, ...origin }) => origin);
}
