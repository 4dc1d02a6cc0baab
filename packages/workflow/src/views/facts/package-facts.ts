import {
  asWritten,
  baseNameOf,
  CHART_FILE,
  childOf,
  type FieldPath,
  type Files,
  identityLabel,
  identityOf,
  isCiphertext,
  isKptfilePath,
  isKustomization,
  isKustomizationPath,
  listAt,
  positionOf,
  type Resource,
  readPackage,
  stringAt,
  type Value,
  visitEntries,
} from '@veranda/krm';

export interface Fact {
  readonly by: 'name' | 'kind' | 'image' | 'function' | 'text';
  readonly value: string;
  readonly file: string;
  readonly line: number;
  /** `Kind/name` */
  readonly resource: string | null;
}

export interface PackageFacts {
  readonly facts: readonly Fact[];
  /** The files that are past a limit, and so were not read. */
  readonly gaps: readonly string[];
  /** A kustomization, a chart or a release, by which it deploys more than it holds. */
  readonly builtFrom: string | undefined;
}

/** The names, kinds, images and functions in a package. */
export function factsOf(files: Files): PackageFacts {
  const { resources, problems } = readPackage(files);
  const facts = resources.flatMap((resource) => {
    const identity = identityOf(resource.value);
    const fact = (by: Fact['by'], value: string, path: FieldPath): Fact => {
      return {
        by,
        value,
        file: resource.file,
        line: positionOf(resource, path).line,
        resource: identityLabel(identity),
      };
    };
    const role = isKptfilePath(resource.file) ? 'function' : 'image';
    return [
      fact('name', identity.generateName ?? identity.name, [
        'metadata',
        identity.generateName ? 'generateName' : 'name',
      ]),
      fact('kind', identity.kind, ['kind']),
      ...imagesOf(resource).map(([image, path]) => fact(role, image, path)),
    ].filter(({ value }) => value !== '');
  });
  const gaps = problems
    .filter(({ code }) => code === 'too-many-values' || code === 'file-too-large')
    .map(({ message }) => message);
  const builtFrom =
    [...files.keys()].find((path) => isKustomizationPath(path) || baseNameOf(path) === CHART_FILE) ??
    resources.find(({ value }) => value.kind === 'HelmRelease')?.file;
  // A parsed string is a slice of its document, and would keep all of that in the index.
  return { facts: structuredClone(facts), gaps, builtFrom };
}

/** Custom resources put images anywhere, but nearly always under a key that says so. */
function imagesOf({ file, value, document }: Resource): [string, FieldPath][] {
  if (value.kind === 'Secret') return [];
  const imageKey = isKptfilePath(file) ? /^(image|exec)$/ : /^image$|[a-z]Image$/;
  const images: [string, FieldPath][] = [];
  visitEntries(document, ({ key = '', node }, path) => {
    const image = imageKey.test(key) && imageIn(asWritten(node));
    if (image && !isCiphertext(image)) images.push([image, path]);
  });
  const overrides = isKustomization(file, value) ? childOf(document.root?.node, 'images') : undefined;
  for (const [index, override] of listAt(overrides && asWritten(overrides.node)).entries()) {
    const name = stringAt(override, 'newName') ?? stringAt(override, 'name') ?? '';
    images.push([reference(name, stringAt(override, 'newTag'), stringAt(override, 'digest')), ['images', index]]);
  }
  return images;
}

/** An image is a string or, in Helm values, a map of its parts. */
function imageIn(value: Value): string | undefined {
  if (typeof value === 'string') return value;
  const repository = stringAt(value, 'repository');
  const name = [stringAt(value, 'registry'), repository].filter(Boolean).join('/');
  return repository && reference(name, stringAt(value, 'tag'), stringAt(value, 'digest'));
}

function reference(name: string, tag: string | undefined, digest: string | undefined): string {
  return `${name}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}
