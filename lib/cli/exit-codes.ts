export const MATCH = 0;
export const DIFFERENCES = 1;
/** Also for bad usage, and for any failure of another command. */
export const NO_VERDICT = 2;
