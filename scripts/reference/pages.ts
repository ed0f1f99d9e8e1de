/** The pages of docs/reference, made from the schemas and tables that the program itself runs on. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { program } from '../../lib/cli/program';
import { PARAMETERS } from '../../lib/connectors/mongodb/parameters';
import { causeLabels, causeMeanings } from '../../lib/core/causes/cause';
import { fieldFunctionLabels, unpredictableTypes } from '../../lib/core/entity/field-functions';
import { filterOperations } from '../../lib/core/entity/filter';
import { errorCatalog } from '../../lib/core/errors';
import { eventCatalog } from '../../lib/core/events/catalog';
import { fileOptionsSchema } from '../../lib/core/files/options';
import { recurrenceLabels } from '../../lib/core/history/recurrence';
import { repairOptionsSchema, selectionSchema } from '../../lib/core/reconcile/request';
import { skipReasons } from '../../lib/core/rules/checks';
import { counterOf, differenceLabels } from '../../lib/core/run/difference';
import { noticeLabels, noticeMeanings } from '../../lib/core/run/notice';
import { optionFields } from '../../lib/core/run/option-fields';
import { optionsSchema, queryOptionsSchema, type RunOptions } from '../../lib/core/run/options';
import { retentionSchema } from '../../lib/core/system';
import { variableDefaults, variables } from '../../lib/core/variables';
import { workflowJsonSchema } from '../../lib/core/workflow/language/file';
import { tools } from '../../lib/transport/mcp/tools';
import { PAUSE_SECONDS } from '../../lib/worker/deliveries/result';
import { objectSections, routeSections } from './api';
import { limitsByTopic } from './limits';
import {
  code,
  fieldRows,
  fieldTable,
  inputTable,
  listing,
  number,
  type Schema,
  schemaOf,
  sentence,
  table,
} from './markdown';

const ON_SITE = ['Code', 'On the site', 'Meaning'];

function commandSections(command: Command, path: string): string[] {
  const help = command.createHelp();
  const inner = help.visibleCommands(command).filter((one) => one.name() !== 'help');
  if (inner.length > 0) return inner.flatMap((one) => commandSections(one, `${path} ${one.name()}`));
  const rows = [
    ...command.registeredArguments.map((one) => [code(`<${one.name()}>`), one.description]),
    ...command.options
      .filter((one) => !one.hidden)
      .map((one) => [code(one.flags), help.optionDescription(one)]),
  ];
  return [
    `## ${path}`,
    code(`${path} ${command.usage()}`),
    sentence(command.description()),
    rows.length > 0 ? table(['Argument or flag', 'Meaning'], rows) : '',
  ];
}

function workflowSections(): string[] {
  const { properties: root = {}, definitions } = workflowJsonSchema() as Schema & {
    definitions: Record<string, Schema>;
  };
  const { Entry: entry = {}, ...others } = definitions;
  const keys = (schema: Schema, keep: (key: string) => boolean): string =>
    inputTable(
      {
        ...schema,
        properties: Object.fromEntries(Object.entries(schema.properties ?? {}).filter(([key]) => keep(key))),
      },
      '',
    );
  const inEntry = (key: string): boolean => key in (entry.properties ?? {});
  // Its keys are those of an entry, which are listed once.
  const defaultTableConfiguration = { ...root.defaultTableConfiguration, properties: {} };
  return [
    '## Root',
    keys({ properties: { ...root, defaultTableConfiguration } }, (key) => !inEntry(key)),
    '## Entry',
    keys(entry, (key) => !(key in root)),
    '## Root or entry',
    keys(entry, (key) => key in root),
    ...Object.entries(others).flatMap(([name, schema]) => [`## ${name}`, inputTable(schema, '')]),
  ];
}

function storeViews(): string[][] {
  const sql = readFileSync(
    join(import.meta.dirname, '../../prisma/migrations/0006_workflows/migration.sql'),
    'utf8',
  );
  return [...sql.matchAll(/^CREATE VIEW (\w+) AS\s+SELECT ([^]*?)\nFROM/gm)].map(([, name, list = '']) => [
    code(name),
    list
      .replace(/\((?:[^()]|\([^()]*\))*\)/g, '')
      .match(/\w+(?=,|$)/g)
      ?.map(code)
      .join(', ') ?? '',
  ]);
}

/** By file name: the title, a first paragraph, and the rest. */
const pages = (): Record<string, [string, string, ...string[]]> => ({
  commands: [
    'Commands and flags',
    'To give a file flag to one side only, put `source-` or `target-` before its name, as in `--source-delimiter` or `--target-sheet`.',
    ...commandSections(program, 'rowproof'),
  ],
  options: [
    'Options',
    'These are the names in REST requests, and in the JSON that the command line takes.',
    '## Run options',
    table(
      ['Option', 'On the site', 'Values', 'Default', 'Meaning'],
      fieldRows(schemaOf(optionsSchema)).map(([name = '', ...rest]) => [
        name,
        optionFields[name.slice(1, -1) as keyof RunOptions].label,
        ...rest,
      ]),
    ),
    '## Query options',
    inputTable(schemaOf(queryOptionsSchema)),
    '## Reconcile options',
    inputTable(schemaOf(selectionSchema.extend(repairOptionsSchema.shape))),
    '## File options',
    fieldTable(schemaOf(fileOptionsSchema)),
    '## Filter operations',
    filterOperations.map(code).join(', '),
    '## Field functions',
    listing(['Type', 'On the site'], fieldFunctionLabels, (label) => [label]),
    `The results of ${unpredictableTypes.map(code).join(', ')} cannot be predicted.`,
  ],
  codes: [
    'Codes',
    'The API and JSON output use these codes, and the site uses words for them.',
    '## Differences',
    listing(['Code', 'On the site', 'Counted in'], counterOf, (counter, type) => [
      differenceLabels[type],
      code(counter),
    ]),
    '## Causes',
    listing(ON_SITE, causeLabels, (label, name) => [label, sentence(causeMeanings[name])]),
    '## Recurrence',
    listing(ON_SITE, recurrenceLabels, ({ label, meaning }) => [label, sentence(meaning)]),
    '## Notices',
    listing(ON_SITE, noticeLabels, (label, name) => [label, sentence(noticeMeanings[name])]),
    '## Errors',
    listing(['Code', 'Status', 'Meaning'], errorCatalog, ([status, text]) => [status, sentence(text)]),
    'A run that ends as `COMPLETED_WITH_WARNINGS` may have an `errorCode` too: `COUNT_MISMATCH` if it only counted rows and the counts differ, or `DIFFERENCE_LIMIT_REACHED` if it stopped at `maxEmittedDifferences`. A workflow gives a table that the target lacks the error `TARGET_TABLE_MISSING`, which counts as a difference.',
    '## Why a rule is skipped',
    listing(['Code', 'Meaning'], skipReasons, (meaning) => [meaning]),
  ],
  routes: [
    'REST routes',
    'Send an API token as `Authorization: Bearer <token>`. Fields go in the query of a GET or DELETE, and otherwise in a JSON body, where an unknown field is a 400. Lists take `limit` and `offset`. PATCH and PUT both change only the fields that are given; send back the `version` that you read, and a save over a newer change is a 409. A failure answers with an [Error](objects.md#error).',
    ...routeSections(),
  ],
  objects: ['REST objects', 'The [routes](routes.md) take and answer these objects.', ...objectSections()],
  mcp: [
    'MCP tools',
    'Each result is the JSON of the matching REST route, as text and as `structuredContent`. A refusal has `isError`.',
    ...tools.flatMap(({ listing: tool }) => {
      const { properties = {}, ...input } = tool.inputSchema as Schema;
      const options = properties.options && {
        type: 'object',
        description: 'Any [run options](options.md#run-options)',
      };
      return [
        `## ${tool.name}`,
        tool.description ?? '',
        inputTable({ ...input, properties: { ...properties, ...(options && { options }) } }),
      ];
    }),
  ],
  events: [
    'Events',
    `Each is a [CloudEvent](objects.md#cloudevent). A delivery that fails is tried again after ${PAUSE_SECONDS.map(number).join(', ')} seconds.`,
    listing(['Type', 'Name', 'Severity', 'Meaning'], eventCatalog, (event) => [
      code(event.name),
      code(event.severity),
      event.description,
    ]),
  ],
  settings: [
    'Settings',
    'Give every site and worker of one store the same variables.',
    '## Environment variables',
    listing(['Variable', 'Default', 'Meaning'], variables, (meaning, name) => [
      name in variableDefaults ? code(Reflect.get(variableDefaults, name)) : '',
      sentence(meaning),
    ]),
    '## Retention',
    fieldTable(schemaOf(retentionSchema)),
    '## MongoDB URL parameters',
    PARAMETERS.map(code).join(', '),
  ],
  limits: [
    'Limits',
    'The limits of single fields stand beside them in the [options](options.md) and the [routes](routes.md).',
    ...Object.entries(limitsByTopic).flatMap(([topic, limits]) => [
      `## ${topic}`,
      table(
        ['What', 'At most'],
        Object.entries(limits).map(([what, most]) => [what, typeof most === 'number' ? number(most) : most]),
      ),
    ]),
  ],
  'workflow-file': [
    'The workflow file',
    'A file needs at least one entry in `tables`, `views` or `objects`. Keys at the root that start with `x-` are free, as a place for anchors.',
    ...workflowSections(),
  ],
  'workflow-views': [
    'Workflow results in SQL',
    'The store has these views. No data access policy applies to someone who can connect to the store.',
    table(['View', 'Columns'], storeViews()),
  ],
});

export function referencePages(): Record<string, string> {
  const all = pages();
  const contents = Object.entries(all).map(([name, [title]]) => `- [${title}](${name}.md)`);
  return Object.fromEntries(
    Object.entries({ ...all, README: ['Reference', contents.join('\n')] }).map(
      ([name, [title, ...parts]]) => [
        `${name}.md`,
        `${['<!-- Written by `npm run reference`. To change it, edit the source. -->', `# ${title}`, ...parts].filter(Boolean).join('\n\n')}\n`,
      ],
    ),
  );
}
