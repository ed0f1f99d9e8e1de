/** Apart from the history itself, because the server reads the first page. */
export const HISTORY_PAGE = 10;
