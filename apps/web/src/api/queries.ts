import { type UseMutationResult, type UseQueryOptions, useQueryClient } from '@tanstack/react-query';
import type { AnswerOf, ApiError, RequestOf, Routes } from '@veranda/api';
import { call } from './client';
import { useWrite } from './use-write';

/** Every query is keyed by its route and request, so that events can find the ones that they outdate. */
export function apiQuery<Key extends keyof Routes>(
  key: Key,
  request: RequestOf<Key>,
): UseQueryOptions<AnswerOf<Key>, ApiError> {
  return { queryKey: [key, request], queryFn: ({ signal }) => call(key, request, signal) };
}

/**
 * A write. It stays pending until what is on screen has been read again, so the next write names the new version.
 * `onSuccess` is awaited before that reading: the place to leave a page whose subject is gone.
 */
export function useApiMutation<Key extends keyof Routes>(
  key: Key,
  onSuccess?: (answer: AnswerOf<Key>, request: RequestOf<Key>) => unknown,
): UseMutationResult<AnswerOf<Key>, ApiError, RequestOf<Key>> {
  const queryClient = useQueryClient();
  return useWrite({
    mutationKey: [key],
    mutationFn: (request) => call(key, request),
    onSuccess,
    onSettled: () => queryClient.invalidateQueries(),
  });
}
