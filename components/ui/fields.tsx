'use client';

import clsx from 'clsx';
import { type ChangeEvent, type ComponentProps, type ElementType, type ReactNode, useId } from 'react';
import { Plain } from './plain';
import { toggled } from './toggled';

const CONTROL =
  'w-full min-w-0 rounded-md border border-edge bg-surface px-2.5 placeholder:text-soft/80 disabled:opacity-60 aria-invalid:border-bad';

interface Described {
  label: string;
  /** Keeps the label for screen readers only. */
  bare?: boolean;
  hint?: ReactNode;
  error?: string;
  className?: string;
}

type ControlTag = 'input' | 'textarea' | 'select';

type Controlled<Tag extends ControlTag, T = string> = Described &
  Omit<ComponentProps<Tag>, 'onChange' | 'value'> & {
    value: T;
    onChange: (value: T) => void;
    mono?: boolean;
  };

/** `look` is the control's own classes. `className` goes to the box around it and its label. */
function Field<Tag extends ControlTag, T extends string>(
  props: Controlled<Tag, T> & { tag: Tag; look: string },
): ReactNode {
  const { tag, look, label, bare, hint, error, className, mono, onChange, ...rest } = props;
  const Control = tag as ElementType;
  const id = useId();
  return (
    <div className={clsx('relative min-w-0', className)}>
      <label htmlFor={id} className={bare ? 'sr-only' : 'mb-1 block font-medium'}>
        {label}
      </label>
      <Control
        id={id}
        aria-invalid={error ? true : undefined}
        aria-describedby={error || hint ? `${id}-note` : undefined}
        {...rest}
        onChange={(event: ChangeEvent<HTMLElementTagNameMap[ControlTag]>) =>
          onChange(event.target.value as T)
        }
        className={clsx(CONTROL, look, mono && 'font-mono text-xs')}
      />
      {(error || hint) && (
        <p
          id={`${id}-note`}
          role={error ? 'alert' : undefined}
          className={clsx('mt-1 text-xs', error ? 'text-bad' : 'text-soft')}
        >
          <Plain>{error || hint}</Plain>
        </p>
      )}
    </div>
  );
}

export function TextField(props: Controlled<'input'>): ReactNode {
  return <Field tag="input" look="h-8" autoComplete="off" {...props} />;
}

export function CodeField(props: Controlled<'textarea'>): ReactNode {
  return <Field tag="textarea" look="block py-1.5" mono rows={3} spellCheck={false} {...props} />;
}

export type Choice<T extends string = string> = readonly [value: T, label: string];

export function choicesOf(names: readonly string[]): Choice[] {
  return names.map((name) => [name, name]);
}

/** Tells choices with the same label apart by their order. */
export function numbered(choices: readonly Choice[]): Choice[] {
  const seen = new Map<string, number>();
  return choices.map(([value, label]) => {
    const count = (seen.get(label) ?? 0) + 1;
    seen.set(label, count);
    return [value, count === 1 ? label : `${label} (${count})`];
  });
}

export function SelectField<T extends string>(
  props: Controlled<'select', T> & { choices: readonly Choice<T>[] },
): ReactNode {
  const { choices, ...rest } = props;
  // A stored value that is no longer on offer must still show, or the field would claim another.
  const shown: readonly Choice[] = choices.some(([value]) => value === rest.value)
    ? choices
    : [[rest.value, rest.value], ...choices];
  return (
    <Field<'select', T> tag="select" look="h-8 truncate pl-1.5" {...rest}>
      {shown.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </Field>
  );
}

interface TickProps extends Omit<Described, 'error'>, Omit<ComponentProps<'input'>, 'onChange' | 'checked'> {
  checked: boolean | 'some';
  onChange: (checked: boolean) => void;
}

/** A checkbox, or with `type="radio"` a radio button. */
export function Tick({ label, bare, hint, className, checked, onChange, ...rest }: TickProps): ReactNode {
  const id = useId();
  const input = (
    <input
      type="checkbox"
      id={id}
      aria-label={bare ? label : undefined}
      aria-describedby={hint ? `${id}-note` : undefined}
      checked={checked === true}
      ref={(element) => void (element && (element.indeterminate = checked === 'some'))}
      onChange={(event) => onChange(event.target.checked)}
      className={clsx(
        'block size-4 shrink-0 cursor-pointer accent-accent-fill disabled:cursor-not-allowed',
        bare ? className : 'mt-0.5',
      )}
      {...rest}
    />
  );
  if (bare) return input;
  return (
    <div className={clsx('flex gap-2', className)}>
      {input}
      <div className="min-w-0">
        <label htmlFor={id} className={rest.disabled ? 'text-soft' : 'cursor-pointer'}>
          {label}
        </label>
        {hint && (
          <p id={`${id}-note`} className="text-xs text-soft">
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}

interface TicksProps<T extends string> {
  choices: readonly (readonly [value: T, label: string, hint?: string])[];
  value: T[];
  onChange: (ticked: T[]) => void;
}

/** A checkbox for each choice. The ticked ones are listed in the order of their ticking. */
export function Ticks<T extends string>({ choices, value, onChange }: TicksProps<T>): ReactNode {
  return choices.map(([one, label, hint]) => (
    <Tick
      key={one}
      {...{ label, hint }}
      checked={value.includes(one)}
      onChange={(on) => onChange(toggled(value, one, on))}
    />
  ));
}

export function Group({
  title,
  children,
  className,
}: {
  title: string;
  children: ReactNode;
  className?: string;
}): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-2 text-xs font-semibold tracking-wide text-soft uppercase">{title}</legend>
      <div className={clsx('grid gap-x-5 gap-y-3', className)}>{children}</div>
    </fieldset>
  );
}
