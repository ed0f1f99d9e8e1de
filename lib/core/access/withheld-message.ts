/** A database's own words may quote any value, so they are kept from those whom a policy restricts. */

/** The code of an error whose message ends in a database's own words. */
export const QUOTING_CODE = 'QUERY_FAILED';

const REASON = 'message is withheld, because it may quote a value that a data access policy hides.';

export const WITHHELD_MESSAGE = `The database's ${REASON}`;

/** Keeps what comes before the side's name. Rowproof's own words about a missing table quote no value, and stay. */
export function withholdMessage(text: string): string {
  return text.replace(
    /\b(Source|Target): (?!there is no table or view ")[^]*/,
    `$1: the database's ${REASON}`,
  );
}
