import { type Files, filesFromTexts } from '@veranda/krm';

const container = (name: string): string => `        - name: ${name}\n          image: example.com/${name}:1.0\n`;

/** A repository's kustomize tree: a base with one Deployment, and an overlay beside it. */
export function shopTree(deployment: string, ...containers: string[]): Files {
  return filesFromTexts({
    'base/kustomization.yaml': 'resources:\n  - deployment.yaml\n  - secret.yaml\n',
    'base/deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${deployment}
spec:
  replicas: 1
  template:
    spec:
      containers:
${containers.map(container).join('')}`,
    'base/secret.yaml': 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: till\nstringData:\n  password: opensesame\n',
    'prod/kustomization.yaml': '# Production.\nresources:\n  - ../base\nnamespace: prod\n',
  });
}

/** Gives the first container of the Deployment `shop` another image. */
export const IMAGE_PATCH = {
  entry: 'patches:\n  - path: image.yaml\n    target:\n      kind: Deployment\n      name: shop\n',
  text: '# Our own build.\n- op: replace\n  path: /spec/template/spec/containers/0/image\n  value: example.com/app:1.0-fips\n',
};
