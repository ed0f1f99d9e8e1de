/** Stands in for a value that is withheld. */
export const MASK = '••••';
