import type { ReactNode } from 'react';
import type { SystemView } from '@/lib/core/system';
import { Age } from '../ui/age';
import { Section } from '../ui/section';
import { Table } from '../ui/table';

export function WorkerList({ workers }: Pick<SystemView, 'workers'>): ReactNode {
  return (
    <Section title="Workers" description="They carry out runs, reconciliations, schedules and notifications.">
      {workers.length === 0 ? (
        <p>
          None is running. Start one with <code>rowproof worker</code>.
        </p>
      ) : (
        <Table columns={{ Host: '', Version: '', Affinity: '', Started: '' }}>
          {workers.map(({ id, host, version, affinity, startedAt }) => (
            <tr key={id}>
              <td className="font-medium wrap-anywhere">{host}</td>
              <td>{version}</td>
              <td>{affinity ?? <span className="text-soft">None</span>}</td>
              <td className="text-soft">
                <Age value={startedAt} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}
