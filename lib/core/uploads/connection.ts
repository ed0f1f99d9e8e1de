/** The id of the built-in connection, which is also the name of its engine. A migration puts it in every store. */
export const UPLOADS = 'uploads';
