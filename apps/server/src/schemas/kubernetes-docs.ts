// The build runs this module and bundles its value in its place; see rolldown.config.ts.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

interface TypeDocs {
  readonly description: string | undefined;
  readonly fields: Readonly<Record<string, string>>;
}

const COMMENT = String.raw`/\*\*((?:(?!\*/\s).)*)\*/\s+`;
const INTERFACE = new RegExp(String.raw`^(?:${COMMENT})?export interface (\w+) \{(.*?)^\}`, 'gms');
const FIELD = new RegExp(String.raw`${COMMENT}(?:readonly )?["']?([\w$-]+)["']?\??:`, 'gs');

/** Kubernetes' own words for its types and fields, by names such as `apps.v1.Deployment`. */
export const kubernetesDocs: Readonly<Record<string, TypeDocs>> = readDeclarations();

function readDeclarations(): Record<string, TypeDocs> {
  const root = dirname(createRequire(import.meta.url).resolve('kubernetes-types/package.json'));
  const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.d.ts'));
  const types = files.sort().flatMap((file) => {
    const prefix = file.replace(/\.d\.ts$/, '').replace(/[\\/]/g, '.');
    return [...readFileSync(join(root, file), 'utf8').matchAll(INTERFACE)].map(([, comment, name, body = '']) => {
      const fields = [...body.matchAll(FIELD)].map(([, comment = '', field]) => [field, plainText(comment)]);
      return [`${prefix}.${name}`, { description: comment && plainText(comment), fields: Object.fromEntries(fields) }];
    });
  });
  return Object.fromEntries(types);
}

function plainText(comment: string): string {
  return comment.replace(/\n *\* ?/g, '\n').trim();
}
