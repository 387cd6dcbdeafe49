// The choice of how an event is sent again. It has no default, since the wrong one does harm or nothing.

import type { VNode } from 'preact';
import type { ResendMode } from '../../../domain/abonnent/hendelse';
import { Note } from '../parts/basics';
import { Choice, type Field } from '../parts/form';
import { RESEND_MODE } from '../words';

const isResendMode = (value: string): value is ResendMode => Object.hasOwn(RESEND_MODE, value);

export function readResendMode(value: string): ResendMode {
  if (!isResendMode(value)) throw new Error('Choose how to send again.');
  return value;
}

export function ResendWarning({ som }: { som?: string }): VNode | null {
  const warning = som && isResendMode(som) && RESEND_MODE[som].warning;
  return warning ? (
    <Note tone="held" title="Ask FP-Sak's team first" role="status">
      {warning}
    </Note>
  ) : null;
}

const ALL_MODES = Object.keys(RESEND_MODE) as ResendMode[];

export function ResendChoice({ field, modes = ALL_MODES }: { field: Field; modes?: ResendMode[] }): VNode {
  const options = modes.map((mode): [string, [string, string]] => [
    mode,
    [`${RESEND_MODE[mode].name} (${mode})`, RESEND_MODE[mode].when],
  ]);
  return (
    <>
      <Choice label="How" field={field} options={Object.fromEntries(options)} />
      <ResendWarning som={field.value} />
    </>
  );
}
