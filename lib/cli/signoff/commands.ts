import type { Command } from 'commander';
import { JSON_FLAG, SHOW_FLAG } from '../compare/flags';
import { addMigrationFlags, collect, type MigrationFlags } from '../migration/flags';
import { addReportFlags, type ReportFlags } from '../reports/flags';

export interface SignoffFlags extends MigrationFlags, ReportFlags {
  evidence?: string;
  signingKey?: string;
  signedBy?: string;
  journal?: string[];
  show?: string;
  json?: boolean;
}

/** `exitWith` runs an action, and makes its result the exit code. */
export function addSignoffCommands(
  program: Command,
  exitWith: (action: () => Promise<number>) => Promise<void>,
): void {
  const signoff = program
    .command('signoff')
    .description(
      'Check the coverage, the structure and every row of a migration, losslessly and without a server. Exits 0 on PASS, 1 on FAIL, 2 on INCOMPLETE',
    )
    .argument('<source>', "a database's URL, or env:NAME for a variable that holds one")
    .argument('<target>', 'likewise')
    .option('--evidence <file>', 'write the evidence to this file, as a signed zip archive')
    .option('--signing-key <pem>', 'the Ed25519 private key that signs it: a PEM file, or env:NAME')
    .option('--signed-by <name>', 'who the evidence says signed off (default: your user name)')
    .option('--journal <file>', 'the journal of a repair, to list in the evidence; repeat for more', collect)
    .option(...SHOW_FLAG)
    .option(...JSON_FLAG);
  addMigrationFlags(addReportFlags(signoff)).action((source: string, target: string, flags: SignoffFlags) =>
    exitWith(async () => (await import('./signoff')).signoff({ source, target }, flags)),
  );

  program
    .command('evidence')
    .description("Work with a sign-off's evidence")
    .command('verify')
    .description('Needs no database. Exits 0 when the file is whole and signed with that key, else 1')
    .argument('<file>', 'the archive')
    .requiredOption('--public-key <pem>', "the signer's Ed25519 public key: a PEM file, or env:NAME")
    .action((file: string, { publicKey }: { publicKey: string }) =>
      exitWith(async () => (await import('./verify')).verify(file, publicKey)),
    );
}
