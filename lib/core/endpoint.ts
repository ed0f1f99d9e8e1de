export const tlsModes = ['auto', 'disable', 'require', 'verify-ca', 'verify-full'] as const;

/** `auto` uses TLS when the server offers it, except on loopback. */
export type TlsMode = (typeof tlsModes)[number];

/** Where a database is and how to sign in. For a file, `database` is its path and the host is empty. */
export interface Endpoint {
  engine: string;
  host: string;
  port: number;
  database: string;
  /** The schema of bare table names, when it is not the account's default. */
  schema: string;
  user: string;
  password: string;
  tlsMode: TlsMode;
  /** PEM text of the authority that signed the server's certificate. */
  tlsCa: string;
  /** Settings that only its connector knows. They hold no secret. */
  parameters?: Readonly<Record<string, string>>;
}

/** What forms need to know of a kind of database. */
export interface EngineInfo {
  id: string;
  label: string;
  /** Null for a database that is a file. */
  defaultPort: number | null;
  exampleUrl: string;
  exampleCondition: string;
}
