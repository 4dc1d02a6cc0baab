import { computeHere, filesFromTexts } from '@veranda/krm';
import { type Deployer, valuesIn } from '@veranda/targets';
import type { Deployed, DeployedSide } from '../deployed';
import { type Risk, type RiskContext, risksOf } from './risks';

/** A resource, with its other fields as the inside of a YAML flow map. */
export function resource(type: string, name: string, fields = '', metadata = ''): string {
  const [kind, apiVersion = 'v1'] = type.split(' ');
  return `{apiVersion: ${apiVersion}, kind: ${kind}, metadata: {name: "${name}", ${metadata}}, ${fields}}\n`;
}

export function workload({
  name = 'web',
  image = 'web:1.0',
  container = '',
  pod = '',
  spec = '',
  labels = 'app: web',
} = {}): string {
  const template = `{metadata: {labels: {${labels}}}, spec: {containers: [{name: main, image: "${image}", ${container}}], ${pod}}}`;
  return resource('Deployment apps/v1', name, `spec: {template: ${template}, ${spec}}`);
}

export function side(resources: readonly string[], ...deployers: Deployer[]): DeployedSide {
  const text = resources.join('---\n');
  return {
    text,
    isPartial: false,
    inputs: async () => filesFromTexts({ 'app/all.yaml': text }),
    deployers: async () => deployers,
  };
}

export function deployer(type: string, spec: string, cluster = 'prod', metadata = ''): Deployer {
  return { cluster, object: valuesIn(resource(type, 'app', `spec: {${spec}}`, metadata)) };
}

export function target(before: DeployedSide, after: DeployedSide, more: Partial<Deployed> = {}): Deployed {
  return { name: 'app', path: 'app', before, after, ...more };
}

export function risksIn(...deployed: Deployed[]): Promise<Risk[]> {
  return risksOf(computeHere, deployed);
}

export async function messagesOf(before: string[], after: string[], context?: RiskContext): Promise<string[]> {
  return (await risksOf(computeHere, [target(side(before), side(after))], context)).map(({ message }) => message);
}
