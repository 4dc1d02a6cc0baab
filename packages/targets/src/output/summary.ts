import { isScalar, listAt, parseYamlOnce, stringAt, unlistedValues, type Value } from '@veranda/krm';

/** What lists and searches need of an output. */
export interface OutputSummary {
  readonly resources: number;
  readonly images: readonly string[];
}

export function summaryOf(text: string): OutputSummary {
  const resources = parseYamlOnce(text).parts.flatMap(({ document }) => unlistedValues(document.value));
  return {
    resources: resources.length,
    images: [...new Set(resources.flatMap((resource) => imagesIn(resource).map(({ image }) => image)))].sort(),
  };
}

/** The images of whatever has containers, with the name of each container. */
export function imagesIn(value: Value | undefined): { container: string; image: string }[] {
  if (!value || isScalar(value) || stringAt(value, 'kind') === 'CustomResourceDefinition') return [];
  return Object.entries(value).flatMap(([key, child]) => {
    if (!/^(init|ephemeral)?containers$/i.test(key)) return imagesIn(child);
    return listAt(child).flatMap((one) => {
      const image = stringAt(one, 'image');
      return image ? { container: stringAt(one, 'name') ?? '', image } : [];
    });
  });
}
