'use client';

import { FileUp, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { addEntities } from '@/app/actions/pipelines';
import { UPLOADS } from '@/lib/core/uploads/connection';
import type { ActionResult, Discovery, PipelineView } from '@/lib/core/views';
import { countOf } from '@/lib/core/wording';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { TextField, Tick } from '../ui/fields';
import { Badge } from '../ui/note';
import { Pager } from '../ui/pager';
import { Loading } from '../ui/states';
import { useAction } from '../ui/use-action';
import { useRead } from '../ui/use-read';
import { UploadDialog } from '../uploads/upload-dialog';

type Found = Discovery['items'][number];
type Pick = Found & { chosen: boolean };

const PAGE = 50;
/** So many tables are described well within a request's time. */
const AT_ONCE = 250;

interface Props {
  pipeline: PipelineView;
  onClose: () => void;
}

export function AddEntitiesDialog({ pipeline, onClose }: Props): ReactNode {
  const { data, error, refetch } = useRead<Discovery>(`/api/pipelines/${pipeline.id}/tables`);
  const [edits, setEdits] = useState(new Map<string, Pick>());
  const [search, setSearch] = useState('');
  const [offset, setOffset] = useState(0);
  const [uploading, setUploading] = useState(false);
  const ofUploads = pipeline.sourceConnectionId === UPLOADS;
  const action = useAction(async (picks: Pick[]): Promise<ActionResult<unknown>> => {
    for (let from = 0; from < picks.length; from += AT_ONCE) {
      const some = picks.slice(from, from + AT_ONCE);
      const result = await addEntities({
        pipelineId: pipeline.id,
        entities: some.map(({ sourceTable, targetTable, key }) => ({
          sourceTable,
          targetTable: targetTable || null,
          key,
        })),
        allowRepeats: some.some(({ added }) => added),
      });
      if (!result.ok) return result;
    }
    return { ok: true, value: undefined };
  }, onClose);

  const found = (data?.items ?? []).map(
    (table) =>
      edits.get(table.sourceTable) ?? {
        ...table,
        // An upload with no target is most likely meant for another pipeline.
        chosen: !table.added && !table.isView && (table.targetTable !== null || !ofUploads),
      },
  );
  const tables = [...new Set([...found, ...edits.values()])].sort(
    (a, b) => Number(a.added) - Number(b.added),
  );
  const shown = tables.filter(({ sourceTable }) =>
    sourceTable.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const fresh = shown.filter(({ added }) => !added);
  const chosen = tables.filter((table) => table.chosen);
  const edit = (changed: Pick[]): void =>
    setEdits(new Map([...edits, ...changed.map((table) => [table.sourceTable, table] as const)]));
  const unlisted: Pick = {
    sourceTable: search.trim(),
    targetTable: null,
    key: [],
    keyFrom: null,
    isView: false,
    estimatedRows: null,
    added: false,
    chosen: true,
  };

  if (uploading) {
    const back = (): void => {
      setUploading(false);
      void refetch();
    };
    return <UploadDialog onClose={back} />;
  }
  return (
    <Dialog
      size="large"
      title="Add entities"
      description={`The tables of ${pipeline.source.name}, paired by name with those of ${pipeline.target.name}. One with no target can be added, and fails until it has one.`}
      action={action}
      label={`Add ${countOf(chosen.length, 'entity', 'entities')}`}
      disabled={chosen.length === 0}
      error={action.message ?? error?.message}
      onClose={onClose}
      onSubmit={() => action.submit(chosen)}
      footer={
        error ? (
          <Button onClick={() => void refetch()} className="mr-auto">
            Try again
          </Button>
        ) : (
          ofUploads && (
            <Button icon={FileUp} className="mr-auto" onClick={() => setUploading(true)}>
              Upload a file
            </Button>
          )
        )
      }
    >
      {!data && !error && <Loading>Reading both catalogs</Loading>}
      {data && (
        <>
          <TextField
            bare
            label="Find a table"
            placeholder="Find a table, or type schema.table"
            value={search}
            onChange={(text) => {
              setSearch(text);
              setOffset(0);
            }}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
          <datalist id="target-tables">
            {data.targetTables.map((name) => (
              <option key={name} value={name} />
            ))}
          </datalist>
          <table className="data-table table-fixed">
            <thead>
              <tr>
                <th className="w-10">
                  <Tick
                    bare
                    label="Select all tables"
                    checked={
                      fresh.some((table) => table.chosen) && (fresh.every((table) => table.chosen) || 'some')
                    }
                    onChange={(on) => edit((on ? fresh : shown).map((table) => ({ ...table, chosen: on })))}
                  />
                  <span className="sr-only">Add</span>
                </th>
                <th>Source table</th>
                <th>Target table</th>
                <th>Key</th>
                <th className="w-32 text-right">About</th>
              </tr>
            </thead>
            <tbody>
              {shown.slice(offset, offset + PAGE).map((table) => (
                <TableRow
                  key={table.sourceTable}
                  table={table}
                  onChange={(changes) => edit([{ ...table, ...changes }])}
                />
              ))}
            </tbody>
          </table>
          <Pager
            size={PAGE}
            offset={offset}
            total={shown.length}
            labels={['Previous', 'Next']}
            onChange={setOffset}
          />
          {shown.length === 0 && (
            <div className="grid justify-items-center gap-2 py-4 text-soft">
              {search.trim()
                ? 'No listed table has such a name.'
                : ofUploads
                  ? 'No file has been uploaded yet.'
                  : 'The source has no table that this account may see.'}
              {search.trim() && !ofUploads && (
                <Button icon={Plus} onClick={() => edit([unlisted])}>
                  Use {search.trim()} from another schema
                </Button>
              )}
            </div>
          )}
        </>
      )}
    </Dialog>
  );
}

function TableRow({
  table,
  onChange,
}: {
  table: Pick;
  onChange: (changes: Partial<Pick>) => void;
}): ReactNode {
  const { sourceTable, targetTable, key, keyFrom, estimatedRows } = table;
  return (
    <tr>
      <td>
        <Tick
          bare
          label={`Add ${sourceTable}`}
          checked={table.chosen}
          onChange={(chosen) => onChange({ chosen })}
        />
      </td>
      <td className="truncate font-mono text-xs" title={sourceTable}>
        {sourceTable} {table.isView && <Badge>View</Badge>} {table.added && <Badge>Already added</Badge>}
      </td>
      <td>
        <TextField
          bare
          mono
          list="target-tables"
          label={`Target of ${sourceTable}`}
          placeholder="None: its runs will fail"
          value={targetTable ?? ''}
          onChange={(name) => onChange({ targetTable: name, chosen: true })}
        />
      </td>
      <td className="truncate font-mono text-xs text-soft">
        {key.join(', ') || <Badge warning>None: whole rows are compared</Badge>}{' '}
        {keyFrom === 'unique index' && <Badge>Unique index</Badge>}
      </td>
      <td className="text-right text-xs whitespace-nowrap text-soft tabular-nums">
        {estimatedRows === null ? '' : countOf(estimatedRows, 'row')}
      </td>
    </tr>
  );
}
