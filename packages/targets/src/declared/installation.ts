import {
  append,
  identityOf,
  isCiphertext,
  isEncryptedFile,
  mapAt,
  sameValue,
  stringAt,
  type Value,
  type ValueMap,
} from '@veranda/krm';
import type { DeclaredKind, Deployment, Target } from '../target';
import type { TargetIndex } from '../target-index';
import type { Declaration, Recipe } from './declared-target';

/** What one object deploys. */
export interface Deployed {
  readonly name: string;
  readonly recipe: Recipe;
  /** Undefined for an object that could not be read. */
  readonly deployment?: Deployment;
  /** The object that stands for it, if it is one that was generated. */
  readonly object?: ValueMap;
}

/** A kind of object that declares targets. */
export interface Declarer {
  readonly group: string;
  readonly kind: string;
  readonly declares: DeclaredKind;
  nameOf(declaration: Declaration, installation: Installation): string;
  /** False while something that it names has not turned up. It is read anyway once nothing more can. */
  isReady?(object: ValueMap, installation: Installation): boolean;
  read(declaration: Declaration, installation: Installation): Promise<Deployed[]>;
}

/** A folder that no object points at, with all that is deployed from it: what one Flux or Argo CD gets to see. */
export class Installation {
  /** Flux's bootstrap puts its own files in a folder below the cluster's. */
  readonly name: string;
  readonly #byName = new Map<string, ValueMap[]>();
  readonly #all: Declaration[] = [];

  constructor(
    readonly index: TargetIndex,
    readonly root: Target,
    /** The objects of every installation's first folder. */
    readonly everywhere: readonly Declaration[],
  ) {
    this.name = root.name.replace(/\/flux-system$/, '');
  }

  add(declaration: Declaration): void {
    const { kind, name } = identityOf(declaration.object);
    append(this.#byName, `${kind}/${name}`, declaration.object);
    this.#all.push(declaration);
  }

  all(): readonly Declaration[] {
    return this.#all;
  }

  /** What `from` names by a reference with a kind, a name and perhaps a namespace. */
  find(from: ValueMap, reference: Value | undefined): ValueMap | undefined {
    const key = `${stringAt(reference, 'kind')}/${stringAt(reference, 'name')}`;
    return this.#byName.get(key)?.find((object) => isNamed(object, from, reference));
  }

  /** A source may be applied from a folder of its own. It counts if there is only one of that name. */
  findSource(from: ValueMap, reference: Value | undefined): ValueMap | undefined {
    const own = this.find(from, reference);
    if (own) return own;
    const [first, ...others] = this.everywhere
      .map(({ object }) => object)
      .filter((object) => isNamed(object, from, reference));
    return others.every((other) => sameValue(other.spec, first?.spec)) ? first : undefined;
  }
}

/** Whoever applies an object without a namespace chooses one. */
function isNamed(object: ValueMap, from: ValueMap, reference: Value | undefined): boolean {
  const { kind, name, namespace } = identityOf(object);
  const wanted = stringAt(reference, 'namespace') ?? identityOf(from).namespace;
  return (
    kind === stringAt(reference, 'kind') &&
    name === stringAt(reference, 'name') &&
    (!namespace || !wanted || namespace === wanted)
  );
}

/** The texts in a ConfigMap or a Secret. One that is encrypted is undefined. */
export function dataOf(object: ValueMap): Map<string, string | undefined> {
  const entries = (field: string, decode: (text: string) => string): [string, string | undefined][] =>
    Object.entries(mapAt(object, field) ?? {}).map(([key, value]) => {
      // A generator encodes an encrypted file like any other.
      const text = decode(String(value ?? ''));
      return [key, isCiphertext(value) || isCiphertext(text) || isEncryptedFile(text) ? undefined : text];
    });
  const isSecret = object.kind === 'Secret';
  return new Map([
    ...entries('data', (text) => (isSecret ? Buffer.from(text, 'base64').toString() : text)),
    ...entries('stringData', String),
  ]);
}
