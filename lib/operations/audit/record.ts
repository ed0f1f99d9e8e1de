import { randomUUID } from 'node:crypto';
import { changeInWords } from '../../core/audit';
import { countOf } from '../../core/wording';
import { storable, type Transaction } from '../../store/client';
import { type Editable, versionOf } from '../edits/editable';
import { changesOf } from './changes';

const MOST_IN_SUMMARY = 30;

export interface Entry {
  actor: string;
  action: string;
  subjectId?: string | null;
  summary: string;
  /** The keys of editable things that changed along with its subject. */
  edited?: string[];
}

export async function record(client: Transaction, { summary, ...entry }: Entry): Promise<void> {
  // Clipping may have cut a surrogate pair in two, which the way through UTF-8 mends.
  const text = Buffer.from(storable(summary)).toString();
  await client.auditEvent.create({ data: { id: randomUUID(), ...entry, summary: text } });
}

/** Records what differs between two states of a thing. If nothing does, there is no entry. */
export async function recordEdit(
  client: Transaction,
  { summary, edited = [], ...entry }: Entry,
  before: Editable,
  after: Editable,
): Promise<void> {
  const changes = await changesOf(client, before, after);
  if (changes.length === 0) return;
  const parts = changes.slice(0, MOST_IN_SUMMARY).map(changeInWords);
  if (changes.length > parts.length) parts.push(countOf(changes.length - parts.length, 'more change'));
  const edit = {
    ...entry,
    summary: `${summary}: ${parts.join('; ')}`,
    changes: JSON.stringify(changes),
    edited: [...new Set([after.key, ...edited])],
    replaced: versionOf(before),
  };
  await record(client, edit);
}
