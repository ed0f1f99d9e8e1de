'use client';

import { type ComponentProps, type ReactNode, useState } from 'react';
import { Button } from './button';

/** A dialog that a button or a menu opens, and keeps open until it calls `close`. */
export type DialogOf = (close: () => void) => ReactNode;

export function DialogButton({
  dialog,
  ...button
}: ComponentProps<typeof Button> & { dialog: DialogOf }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
