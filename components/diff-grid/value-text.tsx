import type { ReactNode } from 'react';
import { changedSpan, showInvisible, spelledApart } from '@/lib/core/values/changed-span';
import { isNull, type Value } from '@/lib/core/values/value';

const CELL_LENGTH = 300;

function Tag({ children }: { children: string }): ReactNode {
  return (
    <span className="rounded border border-edge px-1 font-sans text-[0.6875rem] text-soft">{children}</span>
  );
}

export function isNumeric(value: Value | undefined): boolean {
  return value?.type === 'Integer' || value?.type === 'Decimal' || value?.type === 'Float';
}

interface Props {
  value: Value;
  /** The value that it differs from. The characters that changed are tinted. */
  against?: Value;
  /** How many characters fit; a longer value is shown from near its first difference. Without it, the value is shown whole. */
  room?: number;
}

/** A value exactly as it is: never rounded or localised, with what cannot be seen made visible. */
export function ValueText({ value, against, room }: Props): ReactNode {
  if (isNull(value)) return <Tag>NULL</Tag>;
  if (value.type === 'Masked') return <Tag>masked</Tag>;
  if (value.value === '') return <Tag>{value.type === 'Text' ? 'empty text' : 'empty'}</Tag>;

  const show = (text: string, spaces = false): string => {
    const visible = showInvisible(room ? text.slice(0, CELL_LENGTH) : text, spaces);
    return room ? visible : visible.replaceAll('↵', '↵\n');
  };
  const { offset = 0, length = 0 } = value.clipped ?? {};
  const [lead, trail] = [offset > 0 && '…', offset + value.value.length < length && '…'];
  if (!against || isNull(against)) {
    return (
      <>
        {lead}
        {show(value.value).replace(/^ +| +$/g, (spaces) => '·'.repeat(spaces.length))}
        {trail}
      </>
    );
  }

  // Only the types differ, as those of 42 and "42" do.
  if (value.value === against.value && value.type !== against.type) {
    const quote = value.type === 'Text' && (
      <mark data-changed className="rounded-xs bg-bad-strong text-ink">
        &quot;
      </mark>
    );
    return (
      <>
        {quote}
        {lead}
        {show(value.value)}
        {trail}
        {quote}
      </>
    );
  }

  // Both sides are cut at the same place, so that they stay aligned.
  const fits = room === undefined || Math.max(value.value.length, against.value.length) <= room;
  const shared = changedSpan(value.value, against.value).before.length;
  const { before, changed, after } = changedSpan(
    value.value,
    against.value,
    fits || shared < room * 0.6 ? Infinity : Math.floor(room / 3),
  );
  return (
    <>
      {!before.startsWith('…') && lead}
      {show(before)}
      {changed === '' ? (
        <span
          aria-hidden
          data-changed
          className="inline-block h-0 translate-y-1 border-x-[3px] border-b-[5px] border-transparent border-b-bad"
        />
      ) : (
        <mark data-changed className="rounded-xs bg-bad-strong text-ink">
          {show(spelledApart(changed, value.value, against.value), true)}
        </mark>
      )}
      {show(after)}
      {trail}
    </>
  );
}
