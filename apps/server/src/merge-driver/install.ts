export interface Scope {
  readonly global?: boolean;
  readonly shared?: boolean;
}

export function runInstall(_patterns: readonly string[], _scope: Scope, _script: URL): void {
  throw new Error('The merge driver is not ready yet.');
}

export function runUninstall(_scope: Scope): void {
  throw new Error('The merge driver is not ready yet.');
}
