import type { ReactNode } from 'react';

export function Section({
  title,
  description,
  children,
}: {
  title: string;
  description: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card p-4">
      <h2 className="font-semibold">{title}</h2>
      <p className="mb-3 text-soft">{description}</p>
      {children}
    </section>
  );
}
