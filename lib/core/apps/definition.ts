import { z } from 'zod';
import { nameSchema } from '../entity/definition';
import { RowproofError } from '../errors';
import { dataTypes } from '../rules/data-types';
import { mapChecks, plainText, ruleSchema } from '../rules/rule';
import { versionSchema } from '../version';
import { limits } from './limits';

export const technicalIdSchema = z
  .string()
  .regex(
    /^[A-Za-z_]\w{0,59}$/,
    'must be up to 60 letters, digits and underscores, and not start with a digit',
  )
  .describe('The name by which SQL reads it');

export const sqlSchema = plainText(limits.sqlLength).min(1);

export const datasetFields = {
  technicalId: technicalIdSchema,
  table: nameSchema,
  key: z
    .array(nameSchema)
    .max(16)
    .describe("The columns that identify a row. Empty means the table's own key"),
  columnTypes: z.record(nameSchema, z.enum(dataTypes)).describe("Where a column's type is not the default"),
};

export const queryFields = {
  technicalId: technicalIdSchema,
  sql: sqlSchema,
  inputTables: z.array(technicalIdSchema).max(100).describe('Drawn as arrows in the overview'),
};

export const measures = ['count', 'sum', 'avg', 'min', 'max'] as const;

const widgetSchema = z
  .strictObject({
    type: z.enum(['table', 'bar_chart']),
    title: plainText(120).default(''),
    source: technicalIdSchema,
    groupBy: nameSchema.nullable().default(null),
    measure: z.enum(measures).default('count'),
    measureColumn: nameSchema.nullable().default(null),
  })
  .refine(({ type, groupBy }) => type === 'table' || groupBy !== null, {
    path: ['groupBy'],
    error: 'is required for a bar chart',
  })
  .refine(({ measure, measureColumn }) => measure === 'count' || measureColumn !== null, {
    path: ['measureColumn'],
    error: 'is required unless the measure is count',
  });

export const pageFields = {
  title: plainText(120).trim().min(1),
  widgets: z.array(widgetSchema).max(limits.widgets),
};

export const datasetSchema = z.object({ id: z.string(), ...datasetFields });
export const querySchema = z.object({ id: z.string(), ...queryFields });
export const appPageSchema = z.object({ id: z.string(), ...pageFields });
const versioned = { version: versionSchema };
export const datasetViewSchema = datasetSchema.extend(versioned);
export const queryViewSchema = querySchema.extend(versioned);
export const appPageViewSchema = appPageSchema.extend(versioned);
export const generatedSchema = z.object({ rules: z.string(), errors: z.string() });

export type Dataset = z.output<typeof datasetSchema>;
export type Query = z.output<typeof querySchema>;
export type AppPage = z.output<typeof appPageSchema>;
export type Widget = z.output<typeof widgetSchema>;

/** Everything that an author edits, and that a version freezes. */
export const definitionSchema = z.object({
  datasets: z.array(datasetSchema),
  rules: z.array(ruleSchema),
  queries: z.array(querySchema),
  pages: z.array(appPageSchema),
  /** The names of the two generated nodes, fixed with the first rule. */
  generated: generatedSchema.nullable(),
});
export type Definition = z.infer<typeof definitionSchema>;

export const EMPTY: Definition = { datasets: [], rules: [], queries: [], pages: [], generated: null };

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function nodeNames({ datasets, queries, generated }: Omit<Definition, 'rules' | 'pages'>): string[] {
  const own = (nodes: { technicalId: string }[]): string[] => nodes.map(({ technicalId }) => technicalId);
  return [...own(datasets), ...(generated ? [generated.rules, generated.errors] : []), ...own(queries)];
}

export function freeName(wanted: string, taken: readonly string[]): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}_${number}`;
    if (!taken.some((other) => sameName(other, name))) return name;
  }
}

/** Adds the generated nodes once there is a rule, and refuses two nodes of one name. */
export function settled(definition: Definition): Definition {
  const names = nodeNames(definition);
  const repeated = names.find((name, index) => names.findIndex((other) => sameName(other, name)) < index);
  if (repeated !== undefined) {
    const message = `The app already has a node named "${repeated}". Choose another technical id.`;
    throw new RowproofError('CONFLICT', message, { technicalId: message });
  }
  if (definition.generated || definition.rules.length === 0) return definition;
  const [rules, errors] = [freeName('validation_rules', names), freeName('validation_errors', names)];
  return { ...definition, generated: { rules, errors } };
}

/** Makes references, inputs and widgets follow a node's new name. SQL text is its author's, and is left alone. */
export function renamed(definition: Definition, from: string, to: string): Definition {
  const follow = (name: string): string => (sameName(name, from) ? to : name);
  return {
    ...definition,
    rules: definition.rules.map((rule) =>
      mapChecks(rule, ({ reference }) => ({
        reference: reference && { ...reference, dataset: follow(reference.dataset) },
      })),
    ),
    queries: definition.queries.map((query) => ({ ...query, inputTables: query.inputTables.map(follow) })),
    pages: definition.pages.map((page) => ({
      ...page,
      widgets: page.widgets.map((widget) => ({ ...widget, source: follow(widget.source) })),
    })),
  };
}

/** Drops the widgets and inputs that name a deleted node, which would otherwise read a table of that name. */
export function unlinked(definition: Definition, name: string): Definition {
  const stays = (other: string): boolean => !sameName(other, name);
  return {
    ...definition,
    queries: definition.queries.map((query) => ({ ...query, inputTables: query.inputTables.filter(stays) })),
    pages: definition.pages.map((page) => ({
      ...page,
      widgets: page.widgets.filter(({ source }) => stays(source)),
    })),
  };
}

/** A plain table over a node. */
export function tableOver(source: string): Widget {
  return { type: 'table', title: '', source, groupBy: null, measure: 'count', measureColumn: null };
}

/** The dataset whose own rows a widget shows, and so the only kind of widget that carries marks. */
export function markedDataset(widget: Widget, datasets: readonly Dataset[]): Dataset | undefined {
  if (widget.groupBy !== null) return undefined;
  return datasets.find(({ technicalId }) => sameName(technicalId, widget.source));
}
