import fc from 'fast-check';
import { expect, it } from 'vitest';
import { reportAsMarkdown } from './check-text';

it('keeps Markdown within its size, however long the fences must be', () => {
  const message = fc.tuple(fc.constantFrom('`', 'x', '`x'), fc.nat(3000)).map(([text, times]) => text.repeat(times));
  fc.assert(
    fc.property(fc.array(message, { minLength: 1 }), fc.integer({ min: 500, max: 6000 }), (messages, most) => {
      const findings = messages.map((message) => ({ code: 'x', severity: 'error', file: 'a', line: 1, message }));
      const markdown = reportAsMarkdown({ targets: 1, findings, risks: [] }, most);
      expect(markdown.length).toBeLessThanOrEqual(most);
      expect(markdown).toMatch(/^### Failed.*\n\n(`{3,})text\na:1: error: [\s\S]*\n\1\n\n$/);
    }),
  );
});
