import { z } from 'zod';
import type { Actor } from '../package-store';
import type { KubeClient } from './kube-client';

export interface Permission {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string;
}

const review = z.object({ status: z.object({ allowed: z.boolean() }) });

/** Asks the API server itself, so the answer holds for any authorizer. */
export async function isAllowed(
  client: KubeClient,
  namespace: string,
  permission: Permission,
  actor?: Actor,
): Promise<boolean> {
  const apiVersion = 'authorization.k8s.io/v1';
  const spec = { resourceAttributes: { namespace, ...permission } };
  const body = { apiVersion, kind: 'SelfSubjectAccessReview', spec };
  const { status } = await client.call(`/apis/${apiVersion}/selfsubjectaccessreviews`, review, {
    actor,
    method: 'POST',
    body,
  });
  return status.allowed;
}

export function describePermission({ verb, resource, subresource }: Permission): string {
  return `${verb} ${subresource ? `${resource}/${subresource}` : resource}`;
}
