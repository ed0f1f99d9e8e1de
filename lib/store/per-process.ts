/** One value per process. The site's bundler may load a module several times, but they share `globalThis`. */
export function perProcess<T>(name: string): { value?: T } {
  const holders = globalThis as unknown as Record<symbol, { value?: T } | undefined>;
  return (holders[Symbol.for(`rowproof.${name}`)] ??= {});
}
