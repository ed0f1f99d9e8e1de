import { resetPassword } from '../../operations/setup/reset-password';
import { migrate, requireSetUp, withStoreClient } from '../../store/migrate';
import { migrationsFolder } from '../package-root';
import { type StoreFlags, withStore } from './reach-store';

export function printNewPassword(given: string | undefined, flags: StoreFlags): Promise<void> {
  return withStore(flags, 'refuse', async () => {
    await withStoreClient('read the store', requireSetUp);
    await migrate(migrationsFolder);
    const { email, password, disabled } = await resetPassword(given);
    console.log(
      `  Email:    ${email}\n  Password: ${password}\n\nThe password is shown only now. Change it under Account.`,
    );
    if (disabled) console.log('This user is disabled, and cannot sign in until a Super Admin enables them.');
  });
}
