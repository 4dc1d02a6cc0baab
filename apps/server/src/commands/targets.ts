import { placementOf, withDeclared } from '@veranda/targets';
import { printable } from '@veranda/workflow';
import { type CheckoutFlags, inCheckout, workTreeOf } from '../building/checkout';
import { tableText } from '../table';

/** `veranda targets`. It builds only what declares other targets. */
export async function runTargets(folder: string, flags: CheckoutFlags & { readonly json?: boolean }): Promise<void> {
  const items = await inCheckout(folder, flags, async (checkout, indexOf) => {
    const index = await indexOf(await workTreeOf(checkout, folder), checkout?.directory);
    const declared = await index.declared();
    for (const name of declared.unread.keys())
      console.error(`${printable(name)} does not build here, so what it declares is missing.`);
    return withDeclared(index.folders, declared).map((target) => {
      const deployments = declared.deployments.get(target.name) ?? [];
      return {
        name: target.name,
        path: target.path || '.',
        kind: target.kind,
        ...placementOf(target, deployments),
        deployments,
      };
    });
  });
  if (flags.json) return void process.stdout.write(`${JSON.stringify({ items, total: items.length }, null, 2)}\n`);
  if (items.length === 0) return void console.error('There is no kustomization, chart or manifest here.');
  const rows = items.map(({ name, kind, deployments }) => [
    printable(name),
    kind,
    printable([...new Set(deployments.map(({ cluster }) => cluster))].join(', ')),
  ]);
  process.stdout.write(`${tableText([['NAME', 'KIND', 'CLUSTERS'], ...rows])}\n`);
}
