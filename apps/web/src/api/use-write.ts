import { type UseMutationOptions, type UseMutationResult, useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import type { ApiError } from './client';

/**
 * A mutation that runs once at a time: a call made while one is under way gets that one's outcome. `isPending` is
 * no such guard, since it reaches the screen only after a second click may have.
 */
export function useWrite<Answer, Request = void>(
  options: UseMutationOptions<Answer, ApiError, Request>,
): UseMutationResult<Answer, ApiError, Request> {
  const mutation = useMutation(options);
  const running = useRef<Promise<Answer>>(undefined);
  const mutateAsync: typeof mutation.mutateAsync = (...call) => {
    running.current ??= mutation.mutateAsync(...call).finally(() => {
      running.current = undefined;
    });
    return running.current;
  };
  // The failure is in `error`.
  return { ...mutation, mutateAsync, mutate: (...call) => void mutateAsync(...call).catch(() => undefined) };
}
