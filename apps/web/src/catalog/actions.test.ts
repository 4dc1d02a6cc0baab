import { expect, it } from 'vitest';
import { sampleRevision } from '../api/samples.test.support';
import { blockerOf } from './actions';

const state = (lifecycle, actions, more = {}) => ({
  revision: sampleRevision({ lifecycle }),
  actions,
  refusals: {},
  denials: {},
  hasUnsavedEdits: false,
  seenVersion: 'a',
  ...more,
});

it("gives the server's reason for that action alone", () => {
  const proposal = state('Proposed', ['approve', 'reject'], { refusals: { approve: 'The render fails.' } });
  expect(blockerOf('approve', proposal)).toBe('The render fails.');
  expect(blockerOf('reject', proposal)).toBeUndefined();
});

it('asks to save before proposing', () => {
  expect(blockerOf('propose', state('Draft', ['propose'], { hasUnsavedEdits: true }))).toBe('Save your edits first.');
});

it('names a missing role before unsaved edits, and those before a failing check', () => {
  const edited = state('Draft', ['propose'], { hasUnsavedEdits: true, refusals: { propose: 'The render fails.' } });
  expect(blockerOf('propose', edited)).toBe('Save your edits first.');
  expect(blockerOf('propose', { ...edited, denials: { propose: 'It is read-only.' } })).toBe('It is read-only.');
});

it('approves only the version that was seen', () => {
  expect(blockerOf('approve', state('Proposed', ['approve']))).toBeUndefined();
  expect(blockerOf('approve', state('Proposed', ['approve'], { seenVersion: 'older' }))).toMatch(/changed while/);
});

it('stops an action that someone else has overtaken', () => {
  expect(blockerOf('reject', state('Published', ['copy']))).toMatch(/no longer applies/);
});
