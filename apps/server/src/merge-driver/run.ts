export function runDriver(_call: Record<string, string | string[]>): number {
  throw new Error('The merge driver is not ready yet.');
}
