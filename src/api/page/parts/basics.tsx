// The page's small building blocks.

import { type ComponentChildren, Fragment, type VNode } from 'preact';
import type { Tone } from '../words';

export interface Children {
  children?: ComponentChildren;
}

export const Section = ({ title, children }: Children & { title?: string }): VNode => (
  <section aria-label={title}>
    {title && <h2>{title}</h2>}
    {children}
  </section>
);

export const Quiet = ({ children }: Children): VNode => <p class="quiet">{children}</p>;

export const Row = ({ children }: Children): VNode => <div class="row">{children}</div>;

interface NoteProps extends Children {
  tone: Tone;
  title: ComponentChildren;
  /** Has a screen reader say it when it appears or changes. */
  role?: 'status' | 'alert';
}

export const Note = ({ tone, title, role, children }: NoteProps): VNode => (
  <div class={`note ${tone}`} role={role}>
    <strong>{title}</strong>
    {children && <div>{children}</div>}
  </div>
);

/** A state in a line of text. Its mark has a shape as well as a colour. */
export const State = ({ of: [tone, text] }: { of: [Tone, string] }): VNode => (
  <span class={`state ${tone}`}>{text}</span>
);

const OSLO = new Intl.DateTimeFormat('sv-SE', {
  timeZone: 'Europe/Oslo',
  dateStyle: 'short',
  timeStyle: 'medium',
});

export const osloText = (instant: string | number): string => OSLO.format(new Date(instant));

/** Gives null for a missing time, so that `Facts` leaves the line out. */
export const time = (instant: string | number | null | undefined): VNode | null =>
  instant ? <time dateTime={new Date(instant).toISOString()}>{osloText(instant)}</time> : null;

export const isShown = (value: ComponentChildren): boolean =>
  Array.isArray(value) ? value.length > 0 : value === 0 || Boolean(value);

/** Names and values, without those that have no value. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }): VNode => (
  <dl>
    {Object.entries(of)
      .filter(([, value]) => isShown(value))
      .map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
  </dl>
);

export const lines = (items: ComponentChildren[]): VNode[] => items.map((item) => <div>{item}</div>);

/** The workflow itself is inspected in the Temporal UI. */
export const TemporalLink = ({ url }: { url: string | null }): VNode | null =>
  url ? (
    <a href={url} target="_blank" rel="noreferrer">
      Open in the Temporal UI
    </a>
  ) : null;
