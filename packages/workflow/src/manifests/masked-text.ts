import { secretMasker } from '../review/secrets';

/** Manifests without their secret values; undefined if they hold none. */
export function maskedText(text: string): string | undefined {
  const masked = secretMasker()('', text);
  return masked === text ? undefined : masked;
}
