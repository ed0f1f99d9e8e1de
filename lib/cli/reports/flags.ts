import type { Command } from 'commander';

export interface ReportFlags {
  junit?: string;
  markdown?: string;
}

export function addReportFlags(command: Command): Command {
  return command
    .option('--junit <file>', 'write a JUnit XML report to this file')
    .option('--markdown <file>', 'write a Markdown summary, for a pull request, to this file');
}
