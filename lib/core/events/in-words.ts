import { plainText } from '../plain/message';
import { withTables } from '../scheduler/breakdown';

/** An event's message for the bell, a mail or a chat. A failed schedule's data lists the tables that it failed on. */
export function messageInWords(message: string, { failed = [] }: Record<string, unknown>): string {
  return plainText(withTables(message, failed as { id: string; label: string }[]));
}
