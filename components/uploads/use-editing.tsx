'use client';

import { Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { addRow, removeRow, saveRow } from '@/app/actions/uploads';
import { limits } from '@/lib/core/apps/limits';
import type { DatasetRows } from '@/lib/core/apps/views';
import { formatCount } from '@/lib/core/wording';
import type { GridCommand } from '../data-grid/cell-grid';
import type { GridEditing } from '../data-grid/marked-grid';
import { Button } from '../ui/button';
import { ConfirmDialog } from '../ui/confirm-dialog';
import { Note } from '../ui/note';
import { UNREACHABLE } from '../ui/rest';
import { AddRowDialog } from './add-row-dialog';
import { CellEditor } from './cell-editor';

/** The cells of a row that the grid has whole, as it had them when the edit began. */
type Seen = Map<string, string | null>;

interface Open {
  kind: GridCommand;
  rowId: string;
  column: string;
  seen: Seen;
}

function seenOf({ columns, items }: DatasetRows, rowId: string): Seen {
  const values = items.find((item) => item.rowId === rowId)?.values ?? {};
  return new Map(
    columns
      .map(({ name, masked }) => [name, masked ? undefined : values[name]] as const)
      .filter((cell): cell is [string, string | null] => cell[1] !== undefined)
      .filter(([, value]) => (value?.length ?? 0) <= limits.cellLength),
  );
}

/** Each change says what its author saw, so that the server can refuse one that would undo another's. */
export function useEditing(
  uploadId: string | undefined,
  page: DatasetRows | undefined,
  reload: () => void,
): { toolbar: ReactNode; grid: GridEditing } | undefined {
  const [open, setOpen] = useState<Open>();
  const [current, setCurrent] = useState<string>();
  const [note, setNote] = useState<{
    kind: 'error' | 'success';
    text: string;
    refused?: { value: string | null };
  }>();
  if (!uploadId || !page) return undefined;
  const onClose = (): void => setOpen((now) => (now === open ? undefined : now));
  const done = (text: string) => (): void => {
    setNote({ kind: 'success', text });
    onClose();
    reload();
  };

  const onCommand = (kind: GridCommand, rowId = '', column = ''): void => {
    const seen = seenOf(page, rowId);
    setNote(undefined);
    if (kind !== 'edit' || seen.has(column)) return setOpen({ kind, rowId, column, seen });
    const text = `A cell that is masked, or longer than ${formatCount(limits.cellLength)} characters, cannot be edited here.`;
    setNote({ kind: 'error', text });
  };

  async function save({ rowId, column, seen }: Open, value: string | null): Promise<boolean> {
    const result = await saveRow({
      uploadId,
      rowId,
      values: { [column]: value },
      was: { [column]: seen.get(column) },
    }).catch(() => ({ ok: false, error: UNREACHABLE }) as const);
    setNote(
      result.ok
        ? undefined
        : { kind: 'error', text: result.error.message, refused: result.error.stale && { value } },
    );
    reload();
    return result.ok;
  }

  /** Saves a refused value over the cell as the grid has it now. */
  const overwrite = async (cell: Open, value: string | null): Promise<void> => {
    if (await save({ ...cell, seen: seenOf(page, cell.rowId) }, value)) onClose();
  };
  const refused = note?.refused;

  const toolbar = (
    <div className="border-b">
      <div className="flex items-center gap-1 px-2 py-1">
        <Button look="quiet" icon={Plus} onClick={() => onCommand('insert')}>
          Add row
        </Button>
        <Button
          look="quiet"
          icon={Trash2}
          title="Select a cell first"
          disabled={!page.items.some(({ rowId }) => rowId === current)}
          onClick={() => onCommand('delete', current)}
        >
          Delete row
        </Button>
        <p className="ml-auto truncate pr-1 text-xs text-soft">
          {open?.kind === 'edit'
            ? 'Enter saves, Escape cancels, Shift+Enter breaks the line. An empty cell is NULL.'
            : 'Enter or a double click edits a cell. Insert adds a row, and Delete removes one.'}
        </p>
      </div>
      {note && (
        <Note kind={note.kind} className="mx-2 mb-2">
          {note.text}
          {refused && open?.kind === 'edit' && seenOf(page, open.rowId).has(open.column) && (
            <Button className="ml-2 text-ink" onClick={() => void overwrite(open, refused.value)}>
              Overwrite with mine
            </Button>
          )}
        </Note>
      )}
      {open?.kind === 'insert' && (
        <AddRowDialog
          columns={page.columns}
          add={(values) => addRow({ uploadId, values })}
          onClose={onClose}
          onAdded={done('The row was added at the end.')}
        />
      )}
      {open?.kind === 'delete' && (
        <ConfirmDialog
          title="Delete this row?"
          label="Delete"
          action={() =>
            removeRow({ uploadId, rowId: open.rowId, was: Object.fromEntries(open.seen) }).finally(reload)
          }
          onClose={onClose}
          onDone={done('The row was deleted.')}
        >
          <span className="block truncate font-mono text-xs text-ink">
            {[...open.seen.values()].map((value) => value?.slice(0, 80) ?? 'NULL').join(', ')}
          </span>
          It leaves the upload, for every app and entity that reads it.
        </ConfirmDialog>
      )}
    </div>
  );

  const editor =
    open?.kind === 'edit'
      ? {
          ...open,
          node: (
            <CellEditor
              column={open.column}
              value={open.seen.get(open.column) ?? null}
              save={(value) => save(open, value)}
              onClose={onClose}
            />
          ),
        }
      : undefined;
  return { toolbar, grid: { editor, onRow: setCurrent, onCommand } };
}
