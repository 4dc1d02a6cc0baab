import { messageOf } from '@veranda/krm';
import { RE2JS } from 're2js';
import { FunctionError, type Source } from './contract';

/** Compiles a user's pattern, or the expression that it was translated to. RE2 matches in linear time. */
export function compilePattern(setting: Source, expression = setting.value): RE2JS {
  try {
    return RE2JS.compile(expression);
  } catch (error) {
    throw new FunctionError(`\`${setting.name}\` is not a valid pattern: ${messageOf(error)}.`, setting.at);
  }
}
