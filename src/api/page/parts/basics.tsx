// The page's small building blocks.

import { type ComponentChildren, Fragment, type VNode } from 'preact';
import type { StatusColour } from '../words';

export interface ChildrenProps {
  children?: ComponentChildren;
}

export const PageSection = ({ title, children }: ChildrenProps & { title?: string }): VNode => (
  <section aria-label={title}>
    {title && <h2>{title}</h2>}
    {children}
  </section>
);

export const MutedText = ({ children }: ChildrenProps): VNode => <p class="quiet">{children}</p>;

export const LayoutRow = ({ children }: ChildrenProps): VNode => <div class="row">{children}</div>;

interface NoteProps extends ChildrenProps {
  tone: StatusColour;
  title: ComponentChildren;
  /** Has a screen reader say it when it appears or changes. */
  role?: 'status' | 'alert';
}

export const NoticeBox = ({ tone, title, role, children }: NoteProps): VNode => (
  <div class={`note ${tone}`} role={role}>
    <strong>{title}</strong>
    {children && <div>{children}</div>}
  </div>
);

/** A state in a line of text. Its mark has a shape as well as a colour. */
export const StatusBadge = ({ of: [tone, text] }: { of: [StatusColour, string] }): VNode => (
  <span class={`state ${tone}`}>{text}</span>
);

const OSLO = new Intl.DateTimeFormat('sv-SE', {
  timeZone: 'Europe/Oslo',
  dateStyle: 'short',
  timeStyle: 'medium',
});

export const formatOsloTime = (instant: string | number): string => OSLO.format(new Date(instant));

/** Gives null for a missing time, so that `NameValueList` leaves the line out. */
export const renderOsloTime = (instant: string | number | null | undefined): VNode | null =>
  instant ? <time dateTime={new Date(instant).toISOString()}>{formatOsloTime(instant)}</time> : null;

export const hasContentToShow = (value: ComponentChildren): boolean =>
  Array.isArray(value) ? value.length > 0 : value === 0 || Boolean(value);

/** Names and values, without those that have no value. */
export const NameValueList = ({ of }: { of: Record<string, ComponentChildren> }): VNode => (
  <dl>
    {Object.entries(of)
      .filter(([, value]) => hasContentToShow(value))
      .map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
  </dl>
);

export const renderAsLines = (items: ComponentChildren[]): VNode[] => items.map((item) => <div>{item}</div>);

/** The workflow itself is inspected in the Temporal UI. */
export const TemporalUiLink = ({ url }: { url: string | null }): VNode | null =>
  url ? (
    <a href={url} target="_blank" rel="noreferrer">
      Open in the Temporal UI
    </a>
  ) : null;
