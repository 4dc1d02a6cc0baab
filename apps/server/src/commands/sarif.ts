import type { ChangeReport } from '@veranda/workflow';
import type { Log, Result } from 'sarif';
import { VERSION } from '../version';
import { describeRisk } from './check-text';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

/** SARIF 2.1.0, which git hosts show at the lines of a pull request. */
export function reportAsSarif({ findings, risks }: ChangeReport): Log {
  const results = [
    ...findings.map((it) =>
      resultOf(it.policy ? `${it.code}/${it.policy}` : it.code, LEVELS[it.severity], it.message, it),
    ),
    ...risks.map((it) => resultOf(`risk/${it.code}`, 'warning', describeRisk(it), it)),
  ];
  const rules = [...new Set(results.flatMap(({ ruleId }) => ruleId ?? []))].map((id) => ({ id }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'Veranda', version: VERSION, rules } }, results }],
  };
}

function resultOf(
  ruleId: string,
  level: Result.level,
  words: string,
  { file, line }: { file: string; line: number },
): Result {
  // Even in plain text, SARIF takes braces for placeholders and `[a](b)` for a link.
  const text = words.replace(/[{}]/g, '$&$&').replaceAll('](', '] (');
  const uri = file.split('/').map(encodeURIComponent).join('/') || '.';
  const physicalLocation = { artifactLocation: { uri, uriBaseId: '%SRCROOT%' }, region: { startLine: line } };
  return { ruleId, level, message: { text }, locations: [{ physicalLocation }] };
}
