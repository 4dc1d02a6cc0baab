import { filesFromTexts, parseYaml, textsOf, valueAt } from '@veranda/krm';
import { expect, it } from 'vitest';
import { mergePackages } from '..';

const MARK = "    internal.kpt.dev/upstream-identifier: '|ConfigMap|default|web'\n";
const map = (annotations: string, value = 'old') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n${annotations}data:\n  key: ${value}\n`;

const BASES = { empty: '  annotations: {}\n', null: '  annotations:\n', marked: `  annotations:\n${MARK}` };
const COMMENTED = {
  above: (text: string) => `  # Noted\n${text}`,
  beside: (text: string) => text.replace('\n', ' # Noted\n'),
  inside: (text: string) => text.replace(/\n(?= {4})/, '\n    # Noted\n'),
};
const OTHERS = {
  'edits a field': (text: string) => map(text, 'new'),
  'adds an annotation': (text: string) => map(`  annotations:\n${text.includes(MARK) ? MARK : ''}    team: x\n`, 'new'),
};

const cases = Object.entries(BASES).flatMap(([base, text]) =>
  Object.entries(COMMENTED)
    .filter(([, comment]) => comment(text) !== text)
    .flatMap(([where, comment]) =>
      Object.entries(OTHERS).flatMap(([other, edit]) =>
        ['upstream', 'local'].map((side) => ({
          base,
          where,
          other,
          side,
          texts: [map(text), map(comment(text)), edit(text)],
        })),
      ),
    ),
);

it.each(cases)('keeps a comment of $side $where $base annotations, when the other $other', ({ side, texts }) => {
  const [base, commented, edited] = texts.map((text) => filesFromTexts({ 'a.yaml': text }));
  const [upstream, local] = side === 'upstream' ? [commented!, edited!] : [edited!, commented!];
  const { files, conflicts } = mergePackages({ base: base!, upstream, local });
  const merged = textsOf(files)['a.yaml']!;
  const dataOf = (text: string) => valueAt(parseYaml(text).parts[0]!.document.value, []);
  expect(conflicts).toEqual([]);
  expect(merged.match(/# Noted/g), merged).toHaveLength(1);
  expect(dataOf(merged)).toEqual(dataOf(texts[2]!));
});
