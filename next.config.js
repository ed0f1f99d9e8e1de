/** @type {import('next').NextConfig} */
const config = {
  poweredByHeader: false,
  // `npm test` checks the types; doing it again would only slow the first start.
  typescript: { ignoreBuildErrors: true },
  // The command line loads these too, in the same process.
  serverExternalPackages: ['@prisma/adapter-pg', 'mysql2', 'pg-boss'],
  turbopack: { root: import.meta.dirname },
  experimental: { serverActions: { bodySizeLimit: '12mb' } },
  redirects: () =>
    Promise.resolve([
      { source: '/pipelines', destination: '/', permanent: false },
      { source: '/metrics', destination: '/api/metrics', permanent: false },
    ]),
  headers: () =>
    Promise.resolve([
      {
        source: '/:path*',
        headers: [
          { key: 'X-Content-Type-Options', value: 'nosniff' },
          { key: 'Referrer-Policy', value: 'same-origin' },
          {
            key: 'Content-Security-Policy',
            value: "frame-ancestors 'none'; base-uri 'self'; object-src 'none'",
          },
        ],
      },
    ]),
};

export default config;
