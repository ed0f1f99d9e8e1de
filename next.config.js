/** @type {import('next').NextConfig} */
const config = {
  poweredByHeader: false,
  // `npm test` checks the types; doing it again would only slow the first start.
  typescript: { ignoreBuildErrors: true },
  // The command line loads these too, in the same process.
  serverExternalPackages: ['@prisma/adapter-pg', 'mysql2'],
  turbopack: { root: import.meta.dirname },
  // As MAX_FORM_BYTES in lib/core/access/requests.ts.
  experimental: { serverActions: { bodySizeLimit: '12mb' } },
  redirects: () =>
    Promise.resolve([
      { source: '/pipelines', destination: '/', permanent: false },
      { source: '/metrics', destination: '/api/metrics', permanent: false },
    ]),
};

export default config;
