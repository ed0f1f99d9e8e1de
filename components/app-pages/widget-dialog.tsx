'use client';

import type { ReactNode } from 'react';
import { measures, nodeNames, tableOver, type Widget } from '@/lib/core/apps/definition';
import type { AppView, QueryResult } from '@/lib/core/apps/views';
import type { Action } from '@/lib/core/views';
import { Dialog } from '../ui/dialog';
import { type Choice, choicesOf, SelectField, TextField } from '../ui/fields';
import { useDraft } from '../ui/use-draft';
import { useRead } from '../ui/use-read';
import { type Seen, useSave } from '../ui/use-save';

const MEASURES = { count: 'Count of rows', sum: 'Sum', avg: 'Average', min: 'Smallest', max: 'Largest' };

interface Props {
  app: AppView;
  saved: Widget | undefined;
  page: Seen | undefined;
  save: Action<Widget & Seen>;
  onClose: () => void;
}

export function WidgetDialog({ app, page, saved, save, onClose }: Props): ReactNode {
  const sources = nodeNames(app);
  const { values, bind, change } = useDraft<Widget>(saved ?? tableOver(sources[0] ?? ''));
  const action = useSave<Widget, unknown>(page, save, onClose, (field) =>
    /\.(?:groupBy|measureColumn)$/.test(field),
  );
  const errorAt = (name: string): string | undefined =>
    Object.entries(action.fields).find(([path]) => path.endsWith(name))?.[1];
  const described = useRead<QueryResult>(`/api/apps/${app.id}/query`, {
    body: { sql: `SELECT * FROM ${values.source} LIMIT 0` },
  });
  const columns = (none: string): Choice[] => [['', none], ...choicesOf(described.data?.columns ?? [])];
  return (
    <Dialog
      title={saved ? 'Edit widget' : 'Add widget'}
      description="A table over a dataset carries its marks. Summaries and queries do not."
      onClose={onClose}
      onSubmit={() =>
        action.submit(values.groupBy === null ? { ...values, measure: 'count', measureColumn: null } : values)
      }
      action={action}
    >
      <TextField label="Title" placeholder={values.source} {...bind('title')} />
      <div className="grid grid-cols-2 gap-3">
        <SelectField<Widget['type']>
          label="Kind"
          choices={[
            ['table', 'Table'],
            ['bar_chart', 'Bar chart'],
          ]}
          {...bind('type')}
        />
        <SelectField
          label="Source"
          choices={choicesOf(sources)}
          error={described.error?.message}
          value={values.source}
          onChange={(source) => change({ source, groupBy: null, measureColumn: null })}
        />
        <SelectField
          label="Group by"
          choices={columns(values.type === 'table' ? 'Nothing: show the rows' : 'Choose a column')}
          error={errorAt('groupBy')}
          value={values.groupBy ?? ''}
          onChange={(column) => change({ groupBy: column || null })}
        />
        {values.groupBy !== null && (
          <SelectField
            label="Measure"
            choices={measures.map((name) => [name, MEASURES[name]] as const)}
            {...bind('measure')}
          />
        )}
        {values.groupBy !== null && values.measure !== 'count' && (
          <SelectField
            label="Of column"
            choices={columns('Choose a column')}
            error={errorAt('measureColumn')}
            value={values.measureColumn ?? ''}
            onChange={(column) => change({ measureColumn: column || null })}
          />
        )}
      </div>
    </Dialog>
  );
}
