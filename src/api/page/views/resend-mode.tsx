// The choice of how an event is sent again. It has no default, since the wrong one does harm or nothing.

import type { VNode } from 'preact';
import type { ResendMode } from '../../../domain/abonnent/hendelse';
import { NoticeBox } from '../parts/basics';
import { RadioGroup, type FormField } from '../parts/form';
import { RESEND_MODE_TEXTS } from '../words';

const isResendMode = (value: string): value is ResendMode => Object.hasOwn(RESEND_MODE_TEXTS, value);

export function requireResendMode(value: string): ResendMode {
  if (!isResendMode(value)) throw new Error('Choose how to send again.');
  return value;
}

export function ResendModeWarning({ som }: { som?: string }): VNode | null {
  const warning = som && isResendMode(som) && RESEND_MODE_TEXTS[som].warning;
  return warning ? (
    <NoticeBox tone="held" title="Ask FP-Sak's team first" role="status">
      {warning}
    </NoticeBox>
  ) : null;
}

const ALL_MODES = Object.keys(RESEND_MODE_TEXTS) as ResendMode[];

export function ResendModeRadioGroup({
  field,
  modes = ALL_MODES,
}: {
  field: FormField;
  modes?: ResendMode[];
}): VNode {
  const options = modes.map((mode): [string, [string, string]] => [
    mode,
    [`${RESEND_MODE_TEXTS[mode].name} (${mode})`, RESEND_MODE_TEXTS[mode].when],
  ]);
  return (
    <>
      <RadioGroup label="How" field={field} options={Object.fromEntries(options)} />
      <ResendModeWarning som={field.value} />
    </>
  );
}
