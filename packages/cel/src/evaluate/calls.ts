import type { Library, Overload } from '../library/library';
import type { Node } from '../syntax/tree';
import { Optional } from '../values/compare';
import { fail, noOverload } from '../values/failures';
import { isCelMap } from '../values/maps';
import { type CelValue, isList, typeOf } from '../values/values';
import { has } from './access';
import { type Compile, type Frame, readsSince, type Step } from './frame';
import { shallow } from './trace';

export function compileCall(node: Node<'call'>, locals: readonly string[], compile: Compile, library: Library): Step {
  const { name, args, overloads: declared } = library.resolve(node);
  if (!declared) return () => fail(`there is no function \`${name}\``);
  const overloads = declared.filter(({ guards }) => guards.length === args.length);
  const steps = args.map((arg) => compile(arg, locals));
  const apply = (values: CelValue[], { meter }: Frame): CelValue => {
    meter.spend(1);
    const { run } = overloadFor(overloads, values);
    const [a = null, b = null] = values;
    return values.length === 1 ? run(a, meter) : values.length === 2 ? run(a, b, meter) : run(...values, meter);
  };
  const [first, second] = steps;
  if (first && steps.length === 1)
    return name === 'size' ? sizeCall(first, apply) : (frame) => apply([first(frame)], frame);
  if (!first || !second || steps.length > 2)
    return (frame) =>
      apply(
        steps.map((step) => step(frame)),
        frame,
      );
  if (name === 'or' || name === 'orValue') return fallback(first, second, name === 'or');
  if (name === '+') return sumCall(first, second, apply);
  if (name !== 'in') return (frame) => apply([first(frame), second(frame)], frame);
  // CEL makes a set of a list that is written out, and charges nothing to search it.
  const isSet = args[1]?.kind === 'list' && args[1].items.every(({ value }) => value.kind === 'literal');
  return (frame) => {
    const [item, container] = [first(frame), second(frame)];
    if (isList(container) && !isSet) frame.meter.spend(container.length);
    return isCelMap(container) ? has(container, item, frame) : apply([item, container], frame);
  };
}

type Apply = (values: CelValue[], frame: Frame) => CelValue;

function overloadFor(overloads: readonly Overload[], values: readonly CelValue[]): Overload {
  for (const overload of overloads) {
    const { guards } = overload;
    let at = 0;
    while (at < guards.length && (guards[at] === undefined || guards[at] === typeOf(values[at] ?? null))) at++;
    if (at === guards.length) return overload;
  }
  return noOverload();
}

/** The alternative is worked out only if it is needed. A plain value counts as one that is there. */
function fallback(first: Step, second: Step, staysOptional: boolean): Step {
  return (frame) => {
    const given = first(frame);
    if (!(given instanceof Optional)) return given;
    return given.value === undefined ? second(frame) : staysOptional ? given : given.value;
  };
}

function sizeCall(operand: Step, apply: Apply): Step {
  return (frame) => {
    const { trace, meter } = frame;
    const mark = trace?.reads.length ?? 0;
    const size = apply([operand(frame)], frame);
    trace?.add(shallow(readsSince(mark, trace, meter)));
    return size;
  };
}

/** The items of joined lists keep their origins. */
function sumCall(first: Step, second: Step, apply: Apply): Step {
  return (frame) => {
    const { trace, meter } = frame;
    if (!trace) return apply([first(frame), second(frame)], frame);
    const parts = [first, second].map((step) => {
      const mark = trace.reads.length;
      const value = step(frame);
      return { value, reads: readsSince(mark, trace, meter) };
    });
    trace.add(parts.flatMap(({ reads }) => reads));
    const sum = apply(
      parts.map(({ value }) => value),
      frame,
    );
    if (!isList(sum)) return sum;
    meter.exert(10 * sum.length);
    trace.made(
      sum,
      parts.flatMap(({ value, reads }) => (isList(value) ? trace.originsOf(value, reads) : [])),
    );
    return sum;
  };
}
