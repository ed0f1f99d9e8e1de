export const MAX_FILE_BYTES = 5 << 20;
export const FILE_TOO_LARGE = `A workflow file may be at most ${MAX_FILE_BYTES >> 20} MB.`;

export const MAX_OBJECTS = 5000;
export const MAX_DEPTH = 40;
/** Words, signs and line ends. The parser keeps an object for each. */
export const MAX_TOKENS = 1_000_000;
/** What aliases, and then defaults, may blow a file up to. */
export const MAX_EXPANDED_BYTES = 32 << 20;
/** Of errors, and of warnings. */
export const MAX_PROBLEMS = 100;
