import type { Command } from 'commander';
import type { BackupFlags } from './backup';
import type { StoreFlags } from './reach-store';

/** These work on the store itself: the one in DATABASE_URL, or else the embedded one, running or not. */
export function addAdminCommands(program: Command): void {
  const command = (name: string): Command =>
    program
      .command(name)
      .option(
        '--data-dir <folder>',
        'where the secret and the embedded store live (default: $ROWPROOF_DATA_DIR or .rowproof)',
      );

  command('backup')
    .description('Save the whole store to one file')
    .argument('<file>', 'the file to write, or to replace')
    .option('--with-secret', 'also save the secret that seals the stored passwords')
    .action(async (file: string, flags: BackupFlags) => (await import('./backup')).backup(file, flags));

  command('restore')
    .description('Fill an empty store from a backup: the one in DATABASE_URL, or else a new embedded one')
    .argument('<file>', 'a file that "rowproof backup" wrote')
    .action(async (file: string, flags: StoreFlags) => (await import('./restore')).restore(file, flags));

  command('reset-password')
    .description('Give a user a new password, and print it')
    .argument('[email]', 'the user (default: the only Super Admin)')
    .action(async (email: string | undefined, flags: StoreFlags) =>
      (await import('./reset-password')).printNewPassword(email, flags),
    );
}
