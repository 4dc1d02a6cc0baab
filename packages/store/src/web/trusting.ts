/** A dispatcher for `fetch` that trusts a private authority at an address, and follows the proxy. */
export async function trusting(url: URL, ca: string): Promise<unknown> {
  const [{ Agent, ProxyAgent }, { proxyFor }] = await Promise.all([import('undici'), import('../proxy')]);
  const uri = proxyFor(url);
  return uri ? new ProxyAgent({ uri, requestTls: { ca } }) : new Agent({ connect: { ca }, pipelining: 0 });
}
