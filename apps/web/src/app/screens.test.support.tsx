import { MantineProvider } from '@mantine/core';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createMemoryHistory, createRouter, RouterProvider } from '@tanstack/react-router';
import { cleanup, configure, render } from '@testing-library/react';
import { onTestFinished, vi } from 'vitest';
import { router } from './router';
import { theme } from './theme';

// The limit only catches hangs. The first test also waits for the app's modules.
configure({ asyncUtilTimeout: 60_000 });

const SESSION = {
  user: { name: 'Tester', email: 'tester@example.com' },
  role: 'admin',
  roleEverywhere: 'admin',
  separateApprover: false,
  problems: [],
  notices: [],
};

/**
 * Shows the whole app at an address, with no server. `answers` is by path under /api/v1 and may be changed later.
 * An error in it is a request that got no answer, and any other path is not found.
 */
export function showScreen(address: string, answers: Record<string, unknown> = {}): QueryClient {
  const usual: Record<string, unknown> = { '/session': SESSION, '/repositories': { items: [] } };
  vi.stubGlobal('fetch', async (url: string) => {
    const path = new URL(url, location.href).pathname.replace('/api/v1', '');
    const answer = answers[path] ?? usual[path];
    if (answer instanceof Error) throw answer;
    if (answer) return Response.json(answer);
    const problem = JSON.stringify({ status: 404, code: 'not-found', title: 'Not found', detail: 'There is none.' });
    return new Response(problem, { status: 404, headers: { 'Content-Type': 'application/problem+json' } });
  });
  vi.stubGlobal(
    'EventSource',
    class extends EventTarget {
      close(): void {}
    },
  );
  const client = new QueryClient({ defaultOptions: { queries: { retry: false } } });
  const history = createMemoryHistory({ initialEntries: [address] });
  render(
    <MantineProvider theme={theme} env="test">
      <QueryClientProvider client={client}>
        <RouterProvider router={createRouter({ ...router.options, history })} />
      </QueryClientProvider>
    </MantineProvider>,
  );
  onTestFinished(cleanup);
  return client;
}
