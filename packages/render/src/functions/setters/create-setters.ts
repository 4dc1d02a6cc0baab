import { asWritten, fingerprint, isBlockScalar, parseDocument, visitEntries, type YamlNode } from '@veranda/krm';
import { RE2JS } from 're2js';
import { configSchema, requireConfig, stringMap } from '../../toolkit/config';
import { type BuiltInFunction, FunctionError } from '../../toolkit/contract';
import { putLineComment } from '../../toolkit/line-comments';
import { isOwnSetting } from '../../toolkit/settings';

export const createSetters: BuiltInFunction = {
  name: 'create-setters',
  description: 'Marks the fields that hold given values with setter comments.',
  configSchema: configSchema({ data: stringMap('Setter names, each with the value that it stands for today.') }),
  run(call): void {
    const config = requireConfig(call, 'ConfigMap');
    if (config.data.size === 0) {
      throw new FunctionError('The config has no setters. Give each a name and its value.', config.at('data'));
    }
    const patternOf = patternFinder(config.data);
    for (const item of call.items) {
      visitEntries(item.document, ({ node }, path) => {
        const pattern = patternOf(node);
        if (pattern === undefined || isOwnSetting(config, item, path)) return;
        putLineComment(item, path, `kpt-set: ${pattern}`);
        call.report({ severity: 'info', message: `Marked with ${pattern}.`, at: item.at(...path) });
      });
    }
  },
};

function patternFinder(setters: ReadonlyMap<string, string>): (node: YamlNode) => string | undefined {
  const [lists, scalars] = [new Map<string, string>(), new Map<string, string>()];
  // Of two setters with one value, the first counts.
  for (const [name, value] of [...setters].reverse()) {
    const node = parseDocument(value).root?.node;
    // YAML reads a lone dash as a list, but nobody means one by it.
    if (node?.kind === 'list' && value.trim() !== '-') lists.set(itemsOf(node), `\${${name}}`);
    else if (value !== '') scalars.set(value, `\${${name}}`);
  }
  const longestFirst = [...scalars.keys()].sort((a, b) => b.length - a.length);
  const values = RE2JS.compile(longestFirst.map((value) => RE2JS.quote(value)).join('|'));
  return (node) => {
    if (node.kind === 'list') return lists.size > 0 ? lists.get(itemsOf(node)) : undefined;
    if (node.kind !== 'scalar' || isBlockScalar(node) || /[\r\n]/.test(node.source) || scalars.size === 0)
      return undefined;
    const found = values.matcher(node.source);
    let pattern = '';
    let end = 0;
    while (found.find()) {
      pattern += node.source.slice(end, found.start()) + scalars.get(found.group() ?? '');
      end = found.end();
    }
    return end === 0 ? undefined : pattern + node.source.slice(end);
  };
}

/** The same for lists with the same items in any order. */
function itemsOf(list: YamlNode): string {
  return [asWritten(list)].flat().map(fingerprint).sort().join();
}
