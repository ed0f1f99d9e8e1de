export const tlsModes = ['auto', 'disable', 'require', 'verify-ca', 'verify-full'] as const;

/** `auto` uses TLS when the server offers it, except on loopback. */
export type TlsMode = (typeof tlsModes)[number];

/** What a server showed of itself over TLS. */
export interface KnownTls {
  /** For people to read. It proves nothing. */
  issuer: string;
  /** The public keys of its certificate and of those who signed it, in Base64. */
  keys: string[];
}

/** Shared by all the sessions of an endpoint, so that the first to sign in over TLS binds the rest. */
export interface TlsPin {
  known: KnownTls | null;
  /** Ends the sentence "If you expected this, …". */
  howToAccept?: string;
  /** Keeps what has just become known. It does not reject. */
  learn?(known: KnownTls): Promise<void>;
}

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
  /** Of a saved connection. It is no part of the address. */
  tlsPin?: TlsPin;
  /** Settings that only its connector knows. They hold no secret. */
  parameters?: Readonly<Record<string, string>>;
}

export function blankEndpoint(engine: string): Endpoint {
  return {
    engine,
    host: '',
    port: 0,
    database: '',
    schema: '',
    user: '',
    password: '',
    tlsMode: 'auto',
    tlsCa: '',
  };
}

/** What forms need to know of a kind of database. */
export interface EngineInfo {
  id: string;
  label: string;
  /** Its address is the path of a file on this machine. */
  opensFile?: boolean;
  defaultPort?: number | null;
  exampleUrl: string;
  exampleCondition: string;
}
