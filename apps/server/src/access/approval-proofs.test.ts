import { expect, it } from 'vitest';
import { SignedApprovals } from './approval-proofs';
import { grantsSchema } from './roles';

const ACTOR = { name: 'Release team', email: 'release@example.com' };
const account = { id: '1', user: ACTOR.email, isVerified: true, isOfDomain: true, lacksGroups: false };
const GRANT = { role: 'approver', groups: ['release'], repositories: ['sites'] };

const approvals = (grant: object, tokens: object[] = [], secret = 'secret') =>
  new SignedApprovals(secret, { signIn: { tokens } as never, roles: grantsSchema.parse([grant]) });

it('holds on another replica, for its own text, while its approver has the role', () => {
  const first = approvals(GRANT);
  first.meet({ ...ACTOR, groups: ['release', 'chess'], account });
  const proof = first.make('v1', ACTOR);
  expect(Buffer.from(proof, 'base64url').toString()).not.toContain('chess');
  expect(approvals(GRANT).holds(proof, 'v1', 'sites')).toBe(true);
  expect([
    approvals(GRANT).holds(proof, 'v2', 'sites'),
    approvals(GRANT).holds(proof, 'v1', 'other'),
    approvals(GRANT).holds('trust me', 'v1', 'sites'),
    approvals(GRANT, [], 'another').holds(proof, 'v1', 'sites'),
    approvals({ ...GRANT, role: 'author' }).holds(proof, 'v1', 'sites'),
    approvals({ ...GRANT, groups: ['security'] }).holds(proof, 'v1', 'sites'),
  ]).not.toContain(true);
});

it("lapses with a script's token", () => {
  const grant = { role: 'approver', users: [ACTOR.email] };
  const tokens = [{ ...ACTOR, sha256: 'a' }];
  const proof = approvals(grant, tokens).make('v1', ACTOR);
  expect([tokens, []].map((now) => approvals(grant, now).holds(proof, 'v1', 'sites'))).toEqual([true, false]);
});
