import type { VNode } from 'preact';
import { type FormField, LabelledInput } from './form';

// A period is two fields. Each holds a day, or a day and a minute, as the API takes them: in Oslo time, ends included.

function Bound({ label, field }: { label: string; field: FormField }): VNode {
  const [day = '', minute = ''] = field.value.split('T');
  const set = (newDay: string, newMinute: string): void =>
    field.set(newMinute ? `${newDay}T${newMinute}` : newDay);
  return (
    <div class="bound" role="group" aria-label={label}>
      <LabelledInput label={label} type="date" field={{ value: day, set: (value) => set(value, minute) }} />
      <LabelledInput
        label="at (optional)"
        type="time"
        field={{ value: minute, set: (value) => set(day, value) }}
      />
    </div>
  );
}

export const PeriodInputs = ({ name, from, to }: { name: string; from: FormField; to: FormField }): VNode => (
  <div class="row">
    <Bound label={`${name} from`} field={from} />
    <Bound label={`${name} to`} field={to} />
  </div>
);

export function requireValidPeriod(name: string, from: string, to: string): void {
  if (from.startsWith('T')) throw new Error(`“${name} from” has a time, and no day.`);
  if (to.startsWith('T')) throw new Error(`“${name} to” has a time, and no day.`);
  // They are compared as far as both go, since a day alone is all of that day.
  if (to && from.slice(0, to.length) > to) throw new Error(`“${name} to” is before “${name} from”.`);
}
