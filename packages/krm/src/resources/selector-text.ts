import { VerandaError } from '../errors';
import { getField, isScalar, type Value } from '../values';

type Test = (labels: Value | undefined) => boolean;

const REQUIREMENT = /^(!?) ?([\w./-]+)(?: ?(==|=|!=|<|>) ?([^\s=!<>()]*)| (in|notin) ?\(([^()]*)\))?$/;

/** Kubernetes' selector syntax, such as `tier=web,env in (dev,test),!legacy`. */
export function parseLabelSelector(selector: string): Test {
  const tests = (selector.match(/(?:[^,(]+|\([^)]*\)?)+/g) ?? [])
    .map((requirement) => requirement.replace(/\s+/g, ' ').trim())
    .filter((requirement) => requirement !== '')
    .map(parseRequirement);
  return (labels) => tests.every((test) => test(labels));
}

function parseRequirement(requirement: string): Test {
  const [, negated, key, comparison, operand = '', membership, list] = REQUIREMENT.exec(requirement) ?? [];
  const operator = comparison ?? membership;
  if (key === undefined || (negated && operator)) {
    const examples = '`tier=web`, `env in (dev,test)` or `!legacy`';
    throw new VerandaError(
      'invalid',
      'bad-selector',
      `\`${requirement}\` is not a selector. Write it like ${examples}.`,
    );
  }
  const values = list?.split(',').map((value) => value.trim()) ?? [operand];
  return (labels) => {
    const found = getField(labels, key);
    if (!isScalar(found)) return negated === '!' || operator === '!=' || operator === 'notin';
    if (operator === undefined) return !negated;
    if (operator === '<' || operator === '>')
      return Math.sign(Number(found) - Number(operand)) === (operator === '<' ? -1 : 1);
    return values.includes(String(found ?? '')) !== (operator === '!=' || operator === 'notin');
  };
}
