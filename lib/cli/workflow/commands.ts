import type { Command } from 'commander';
import { addReportFlags, type ReportFlags } from '../reports/flags';

export interface WatchFlags extends ReportFlags {
  json?: boolean;
}

export interface CheckFlags {
  strict?: boolean;
  json?: boolean;
}

export interface RunFlags extends WatchFlags, CheckFlags {
  pipeline: string;
  watch?: boolean;
}

const FILE = 'a YAML file, or - for standard input';
const STRICT = 'refuse a file that has warnings, such as an unknown key';
const JSON_ONLY = 'print the result as JSON, and nothing else';
const EXITS = 'Exits 0 when all pass, 1 on differences, 2 with no verdict';

/** `exitWith` runs an action, and makes its result the exit code. */
export function addWorkflowCommands(
  workflow: Command,
  exitWith: (action: () => Promise<number>) => Promise<void>,
): void {
  addReportFlags(workflow.command('run'))
    .description(`Submit a workflow to ROWPROOF_URL with ROWPROOF_TOKEN. ${EXITS}`)
    .argument('<file>', FILE)
    .requiredOption('--pipeline <id>', 'the pipeline whose connections it uses')
    .option(
      '--watch',
      'wait for the verdict, as a report does; otherwise 0 only says that the workflow started',
    )
    .option('--strict', STRICT)
    .option('--json', JSON_ONLY)
    .action((file: string, flags: RunFlags) =>
      exitWith(async () => (await import('./run')).run(file, flags)),
    );

  addReportFlags(workflow.command('watch'))
    .description(`Wait for a workflow that was started before. ${EXITS}`)
    .argument('<id>', 'its id, or the address that `workflow run` printed')
    .option('--json', JSON_ONLY)
    .action((id: string, flags: WatchFlags) =>
      exitWith(async () => (await import('./run')).attach(id, flags)),
    );

  workflow
    .command('check')
    .description('Read a workflow file without a server. Exits 0 when it loads, else 2')
    .argument('<file>', FILE)
    .option('--strict', STRICT)
    .option('--json', 'print each entry with its defaults and rules applied')
    .action((file: string, flags: CheckFlags) =>
      exitWith(async () => (await import('./run')).check(file, flags)),
    );

  workflow
    .command('schema')
    .description('Print the JSON Schema of workflow files')
    .action(async () => {
      const { workflowJsonSchema } = await import('../../core/workflow/language/file');
      console.log(JSON.stringify(workflowJsonSchema(), null, 2));
    });
}
