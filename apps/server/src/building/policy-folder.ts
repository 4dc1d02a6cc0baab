import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, formatProblem, isDataPath, isError, readPackage, VerandaError } from '@veranda/krm';
import { isBinding, isInForce, isPolicy } from '@veranda/policy';
import { type LocalCheckout, sameRemote } from '@veranda/store';
import { readFolder } from '@veranda/store/folder';
import {
  asDeployed,
  holdingFor,
  type PolicySet,
  policyProblems,
  policySetIn,
  readRepositories,
} from '@veranda/workflow';

/** The policies in a folder. One that would judge less than its author thinks is refused, since CI would stay green. */
export class PolicyFolder {
  readonly #files: Files;

  constructor(folder: string) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      throw new VerandaError(
        'not-found',
        'no-such-folder',
        `"${folder}" is not a folder. Give --policies the folder that holds them.`,
      );
    this.#files = new Map([...readFolder(folder)].filter(([path]) => isDataPath(path)));
    const { resources, problems } = readPackage(this.#files);
    const own = resources.filter(({ value }) => isPolicy(value) || isBinding(value));
    const faults = [...problems.filter(isError), ...own.flatMap(policyProblems)].map((it) =>
      formatProblem({ ...it, file: join(folder, it.file) }),
    );
    const { policies } = policySetIn(this.#files);
    for (const { name, definition } of policies)
      if (!definition)
        faults.push(`A binding names the policy ${name}, which is not in ${folder}. Add it, or remove the binding.`);
    if (faults.length === 0 && !policies.some(isInForce))
      faults.push(`${folder} holds no ValidatingAdmissionPolicy with a binding. Add one, or leave out --policies.`);
    if (faults.length > 0) throw new VerandaError('invalid', 'bad-policy', faults.join('\n'));
    for (const { name } of policies.filter((it) => !isInForce(it)))
      console.error(`The policy ${name} has no binding, so it judges nothing.`);
  }

  /** A copy of the control repository tells this checkout's name and labels. Without them, no policy can be left out. */
  async setsFor(checkout: LocalCheckout, isDeployed: boolean): Promise<PolicySet[]> {
    const [set, remotes] = [policySetIn(this.#files), await checkout.remotes()];
    const [own, twin] = readRepositories(this.#files).repositories.filter(
      ({ url, directory }) => directory === checkout.directory && remotes.some((remote) => sameRemote(remote, url)),
    );
    return own && !twin
      ? [holdingFor(isDeployed ? asDeployed(own) : own, set) ?? []].flat()
      : [{ ...set, policies: set.policies.filter(isInForce) }];
  }
}
