import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'table'> {
  /** Each heading, with its classes. */
  columns: Record<string, string>;
  /** The classes of a last column for each row's buttons, which only screen readers name. */
  actions?: string;
  /** It stands on a card of its own. */
  card?: boolean;
}

/** Its children are its rows. */
export function Table({ columns, actions, card, className, children, ...rest }: Props): ReactNode {
  const table = (
    <table {...rest} className={clsx('data-table', className)}>
      <thead>
        <tr>
          {Object.entries(columns).map(([heading, classes]) => (
            <th key={heading} className={classes}>
              {heading}
            </th>
          ))}
          {actions && (
            <th className={actions}>
              <span className="sr-only">Actions</span>
            </th>
          )}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
  return card ? <div className="card">{table}</div> : table;
}
