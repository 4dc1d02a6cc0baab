import { identityOf, KPTFILE, LOCAL_CONFIG } from '@veranda/krm';
import { configSchema } from '../toolkit/config';
import type { BuiltInFunction } from '../toolkit/contract';

const FILE = 'package-context.yaml';
export const CONTEXT_NAME = 'kptfile.kpt.dev';

export const generatePackageContext: BuiltInFunction = {
  name: 'gen-pkg-context',
  description: 'Writes the name of each package into its package-context.yaml.',
  configSchema: configSchema(),
  run(call): void {
    const contexts = new Map(
      call.items
        .filter(({ before }) => before.kind === 'ConfigMap' && identityOf(before).name === CONTEXT_NAME)
        .map((item) => [item.package, item]),
    );
    for (const kptfile of call.items.filter(({ path }) => path === KPTFILE)) {
      const metadata = { name: CONTEXT_NAME, annotations: { [LOCAL_CONFIG]: 'true' } };
      const context =
        contexts.get(kptfile.package) ??
        call.add({ apiVersion: 'v1', kind: 'ConfigMap', metadata }, { package: kptfile.package, path: FILE });
      const { name } = identityOf(kptfile.before);
      context.set(['data', 'name'], name, { name: 'metadata.name', value: name, at: kptfile.at('metadata', 'name') });
    }
  },
};
