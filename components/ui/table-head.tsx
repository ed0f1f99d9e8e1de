import type { ReactNode } from 'react';

interface Props {
  /** Each heading, with its classes. */
  columns: Record<string, string>;
  /** The classes of a last column for each row's buttons, which only screen readers name. */
  actions?: string;
}

export function TableHead({ columns, actions }: Props): ReactNode {
  return (
    <thead>
      <tr>
        {Object.entries(columns).map(([heading, className]) => (
          <th key={heading} className={className}>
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
  );
}
