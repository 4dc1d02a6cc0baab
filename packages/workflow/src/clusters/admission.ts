import { fingerprint, identityOf, mapAt, messageOf, stringAt, type ValueMap, VerandaError } from '@veranda/krm';
import { isInForce, isParameterOf, type Policy, policiesAmong } from '@veranda/policy';
import { hasStatus, listOf, pathTo } from '@veranda/store';
import { z } from 'zod';
import type { PolicySet } from '../checks/policies/policies';
import type { Cluster } from './cluster';
import { readKinds } from './discovery';
import { writtenMetadata } from './written-form';

const API_VERSION = 'admissionregistration.k8s.io/v1';
const objects = listOf(z.custom<ValueMap>());

/** A cluster's ValidatingAdmissionPolicies, with all that they read. They are kept while it is away. */
export class Admission {
  /** Undefined until the cluster has answered once. */
  set: PolicySet | undefined;
  /** Why they may be missing or out of date. */
  error: string | undefined;
  digest = '';

  constructor(private readonly cluster: Cluster) {}

  async read(): Promise<void> {
    const { name, policies: isWanted } = this.cluster.connection;
    const none = { cluster: name, policies: [], gaps: [] };
    try {
      const set = isWanted ? { ...none, ...(await this.#fetch()) } : none;
      const digest = JSON.stringify(set);
      // An unchanged set stays the same object, since results are kept by it.
      if (digest !== this.digest) [this.set, this.digest] = [set, digest];
      this.error = undefined;
    } catch (error) {
      this.error = `Its admission policies cannot be read. ${messageOf(error)}`;
      // Many a connection is never meant to read them, and its revisions should not all be marked for that.
      if (hasStatus(error, 403)) this.set ??= none;
    }
  }

  async #fetch(): Promise<Omit<PolicySet, 'cluster'>> {
    const bindings = await this.#list(
      API_VERSION,
      'ValidatingAdmissionPolicyBinding',
      'validatingadmissionpolicybindings',
    );
    if (bindings.length === 0) return { policies: [], gaps: [] };
    const definitions = await this.#list(API_VERSION, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies');
    const gaps: string[] = [];
    const whole = policiesAmong([...definitions, ...bindings])
      .filter(isInForce)
      .map((policy) =>
        this.#parametersOf(policy).then(
          (parameters): Policy[] => [{ ...policy, parameters }],
          (error: unknown): Policy[] => {
            if (error instanceof VerandaError && error.kind === 'unreachable') throw error;
            gaps.push(
              `The policy ${policy.name} of ${this.cluster.connection.name} is left out, since its parameters cannot be read. ${messageOf(error)}`,
            );
            return [];
          },
        ),
      );
    const policies = (await Promise.all(whole)).flat();
    // Without them, a verdict that rests on a namespace's labels is unknown, and says so.
    const namespaces = await this.#list('v1', 'Namespace', 'namespaces').catch((error) =>
      hasStatus(error, 403) ? [] : Promise.reject(error),
    );
    return { policies, namespaces, gaps: gaps.sort() };
  }

  async #parametersOf(policy: Policy): Promise<ValueMap[]> {
    const wanted = mapAt(policy.definition, 'spec', 'paramKind');
    if (!wanted) return [];
    const [apiVersion, { kind }] = [stringAt(wanted, 'apiVersion') ?? '', identityOf(wanted)];
    if (apiVersion === 'v1' && kind === 'Secret') throw new Error('They are Secrets, which Veranda does not read.');
    const served = (await readKinds(this.cluster.client, apiVersion)).find((it) => it.kind === kind);
    if (!served) return [];
    const lists = policy.bindings.flatMap((binding) => {
      const reference = mapAt(binding, 'spec', 'paramRef');
      const name = stringAt(reference, 'name');
      const query: Record<string, string> = name ? { fieldSelector: `metadata.name=${name}` } : {};
      return reference ? this.#list(apiVersion, kind, served.plural, stringAt(reference, 'namespace'), query) : [];
    });
    const found = (await Promise.all(lists)).flat().filter((it) => isParameterOf(policy, it));
    return [...new Map(found.map((it) => [fingerprint(it), it])).values()];
  }

  /** Without what changes by itself, so that news is news. The items of a built-in list do not repeat their kind. */
  async #list(apiVersion: string, kind: string, plural: string, namespace?: string, query = {}): Promise<ValueMap[]> {
    const found = (await this.cluster.client.find(pathTo(apiVersion, namespace, plural), objects, { query })) ?? [];
    return found.map(({ status: _status, ...object }) => {
      const home = stringAt(object, 'metadata', 'namespace');
      return {
        ...object,
        apiVersion,
        kind,
        metadata: { ...writtenMetadata(object), ...(home && { namespace: home }) },
      };
    });
  }
}
