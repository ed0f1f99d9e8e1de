declare module 'mongodb/lib/cmap/connection.js' {
  export const Connection: unknown;
}
