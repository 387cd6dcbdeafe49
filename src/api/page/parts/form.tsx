// Forms. Their values are held by whoever shows them, and are never in an address.

import type { ComponentChildren, VNode } from 'preact';
import { useId } from 'preact/hooks';
import { cleanPastedText } from '../input/forms';
import { useStateAcrossNavigation } from '../state/place';
import type { ChildrenProps } from './basics';

export interface FormField {
  value: string;
  set: (value: string) => void;
}

export interface FormFields<Name extends string> {
  values: Record<Name, string>;
  field: (name: Name) => FormField;
}

/** A form's values, which are there again after Back. `onEdit` is for dropping a result that the old values gave. */
export function useFormFields<Name extends string>(
  initial: Record<Name, string>,
  onEdit: () => void,
): FormFields<Name> {
  const [values, keep] = useStateAcrossNavigation('fields', initial);
  const field = (name: Name): FormField => ({
    value: values[name],
    set(value) {
      keep({ ...values, [name]: value });
      onEdit();
    },
  });
  return { values, field };
}

export const PageForm = ({ onSubmit, children }: ChildrenProps & { onSubmit: () => unknown }): VNode => (
  <form
    autocomplete="off"
    onSubmit={(event) => {
      event.preventDefault();
      onSubmit();
    }}
  >
    {children}
  </form>
);

/** The button is never disabled, since it would then lose the focus. While it is busy, it ignores clicks. */
export const SubmitButton = ({ busy, children }: ChildrenProps & { busy?: boolean }): VNode => (
  <button class="main" aria-disabled={busy} onClick={(event) => busy && event.preventDefault()}>
    {children}
  </button>
);

interface ControlProps {
  label: string;
  field: FormField;
}

const bound = ({ value, set }: FormField): { value: string; onInput: (event: Event) => void } => ({
  value,
  onInput: ({ currentTarget }) => set((currentTarget as HTMLInputElement).value),
});

export const LabelledInput = ({ label, field, type }: ControlProps & { type?: 'date' | 'time' }): VNode => (
  <label>
    {label}
    {type ? <input type={type} {...bound(field)} /> : <input spellcheck={false} {...bound(field)} />}
  </label>
);

export function LabelledTextArea({
  label,
  field,
  rows,
  hint,
}: ControlProps & { rows: number; hint: string }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <small id={`${id}-hint`}>{hint}</small>
      <textarea id={id} aria-describedby={`${id}-hint`} rows={rows} spellcheck={false} {...bound(field)} />
    </div>
  );
}

/** `options` has the text of each value. */
export function LabelledSelect({
  label,
  field,
  options,
}: ControlProps & { options: Record<string, string> }): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} {...bound(field)}>
        {Object.entries(options).map(([value, text]) => (
          <option value={value}>{text}</option>
        ))}
      </select>
    </div>
  );
}

type Options = Record<string, [text: string, explanation?: ComponentChildren]>;

export function RadioGroup({ label, field, options }: ControlProps & { options: Options }): VNode {
  const name = useId();
  return (
    <fieldset class="choice">
      <legend>{label}</legend>
      {Object.entries(options).map(([value, [text, explanation]]) => (
        <label key={value}>
          <input type="radio" name={name} checked={field.value === value} onInput={() => field.set(value)} />
          <span>
            {text}
            {explanation && <small>{explanation}</small>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}

export const OperatorReasonField = ({ field }: { field: FormField }): VNode => (
  <LabelledTextArea
    label="Begrunnelse"
    hint="Why you do this. Others will read it, so name no person."
    rows={2}
    field={field}
  />
);

export function requireOperatorReason(typed: string): string {
  if (!cleanPastedText(typed)) throw new Error('Write a begrunnelse.');
  return typed.trim();
}
