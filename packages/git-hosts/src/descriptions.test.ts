import { type Exchange, startGitHubDouble, startGitLabDouble } from '@veranda/testing';
import { describe, expect, it } from 'vitest';
import { DESCRIPTION_FILES, Description } from './testing/description.test.support';

// The other tests of the doubles hold each request and answer to these descriptions.

const exchange = (route: string, rest: Partial<Exchange>): Exchange => {
  return { route, url: new URL('http://127.0.0.1/'), body: {}, status: 200, answer: {}, ...rest };
};

describe("GitHub's API description", () => {
  it('has every route of the double', async () => {
    const double = await startGitHubDouble();
    await double.stop();
    const description = new Description('github');
    expect(double.routes.filter((route) => !description.covers(route))).toEqual([]);
  });

  it('shows a wrong request and a wrong answer', () => {
    const github = new Description('github');
    const merge = exchange('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', {
      body: { merge_method: 'fast-forward', force: true },
      answer: { sha: 1, merged: true },
    });
    expect(github.faultsOf(merge).join('\n')).toMatch(/force is unknown.*merge_method must.*'message'.*sha must/s);
    const query = { body: { query: '{ viewer { nick } }' }, answer: { data: {} } };
    expect(github.faultsOf(exchange('POST /graphql', query))).toEqual([expect.stringContaining('"nick"')]);
  });
});

describe.runIf(DESCRIPTION_FILES.gitlab)("GitLab's API description", () => {
  it('has all but these routes of the double, which follow the docs', async () => {
    const double = await startGitLabDouble();
    await double.stop();
    const description = new Description('gitlab');
    expect(double.routes.filter((route) => !description.covers(route))).toEqual([
      'GET /user',
      'GET /projects/{id}/push_rule',
      'GET /projects/{id}/approval_rules',
      'GET /projects/{id}/merge_trains/merge_requests/{merge_request_iid}',
      'POST /projects/{id}/merge_trains/merge_requests/{merge_request_iid}',
      'GET /projects/{id}/merge_requests/{noteable_id}/notes',
      'POST /projects/{id}/merge_requests/{noteable_id}/notes',
      'PUT /projects/{id}/merge_requests/{noteable_id}/notes/{note_id}',
    ]);
  });

  it('shows a wrong request and a wrong answer', () => {
    const list = exchange('GET /projects/{id}/merge_requests', {
      url: new URL('http://127.0.0.1/?state=open&base=main'),
      answer: [{ number: 1 }],
    });
    expect(new Description('gitlab').faultsOf(list).join('\n')).toMatch(
      /cannot be open.*base is unknown.*number is unknown/s,
    );
  });
});
