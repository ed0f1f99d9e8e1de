import type { ComponentProps, ReactNode } from 'react';

/** A form that the page submits itself, without loading another. */
export function Form({ onSubmit, ...form }: ComponentProps<'form'> & { onSubmit?: () => void }): ReactNode {
  return (
    <form
      {...form}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
    />
  );
}
