/** Without its registry, and with only the start of a digest. */
export function shortImage(image: string): string {
  return image.replace(/^.*\//, '').replace(/@sha256:(.{7}).*/, '@$1');
}
