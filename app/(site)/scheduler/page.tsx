import { redirect } from 'next/navigation';

export default function Scheduler(): never {
  redirect('/scheduler/schedules');
}
