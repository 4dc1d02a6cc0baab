export type { ApiAccess } from './api-access';
export { type GitCredential, GitCredentials } from './git-credentials';
export { readSecretFile, type SecretPlace, type Secrets } from './secrets';
export { type CredentialSettings, credentialsSchema } from './settings';
