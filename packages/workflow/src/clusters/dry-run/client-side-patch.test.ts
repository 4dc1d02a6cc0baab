import type { ValueMap } from '@veranda/krm';
import { describe, expect, it } from 'vitest';
import { clientSidePatch } from './client-side-patch';

const kindOf = (apiVersion: string, kind: string) => (spec: ValueMap) => ({
  apiVersion,
  kind,
  metadata: { name: 'a' },
  spec,
});

describe('a client-side patch', () => {
  it('does not send a list again that is live as it is, since its entries may share a key', () => {
    const service = kindOf('v1', 'Service');
    const ports = ['TCP', 'UDP'].map((protocol) => ({ port: 53, protocol }));
    const live = service({ type: 'NodePort', ports: ports.map((port) => ({ ...port, targetPort: 53 })) });
    expect(clientSidePatch(service({ type: 'NodePort', ports }), service({ ports }), live).body.spec).toEqual({
      type: null,
    });
  });

  it('clears the defaults of a strategy that is given up', () => {
    const deployment = kindOf('apps/v1', 'Deployment');
    const live = deployment({ strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%' } } });
    const { body } = clientSidePatch(deployment({}), deployment({ strategy: { type: 'Recreate' } }), live);
    expect(body.spec).toEqual({ strategy: { type: 'Recreate', rollingUpdate: null } });
  });

  it("replaces a custom resource's lists whole, and leaves what others added", () => {
    const road = kindOf('example.com/v1', 'Road');
    const last = { lanes: [{ name: 'left' }, { name: 'right' }], toll: 2 };
    const patch = clientSidePatch(road(last), road({ lanes: [{ name: 'left' }] }), road({ ...last, open: true }));
    expect([patch.contentType, patch.body.spec]).toEqual([
      'application/merge-patch+json',
      { lanes: [{ name: 'left' }], toll: null },
    ]);
  });
});
