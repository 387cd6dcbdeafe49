import type { ComponentChildren, VNode } from 'preact';
import type { Paging } from '../api';
import { NOW_AND_THEN_MS, useLive } from '../state/live';
import { useKept } from '../state/place';
import type { TimelineLine, List } from '../types';
import { figure } from '../words';
import { isShown, osloText, Quiet, Row, Section, time } from './basics';
import { Shown } from './failure';

export const PAGE_SIZE = 50;

/** How a kind of thing is listed. */
export interface Listing<Item> {
  /** Each heading, with what makes its cell. */
  columns: Record<string, (item: Item) => ComponentChildren>;
  /** Lets a row keep the focus when others come and go. */
  keyOf?: (item: Item) => string | number;
}

interface TableProps<Item> {
  listing: Listing<Item>;
  empty?: string;
}

export function Table<Item>({
  items,
  listing,
  empty = 'None.',
}: TableProps<Item> & { items: Item[] }): VNode {
  if (items.length === 0) return <Quiet>{empty}</Quiet>;
  // A column that no row has anything in is left out.
  const columns = Object.entries(listing.columns).filter(([, cell]) =>
    items.some((item) => isShown(cell(item))),
  );
  return (
    <table>
      <thead>
        <tr>
          {columns.map(([name]) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item, i) => (
          <tr key={listing.keyOf?.(item) ?? i}>
            {columns.map(([name, cell]) => (
              <td data-heading={name}>{cell(item)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface PagerProps {
  page: List<unknown>;
  /** The cursor of each page after the first, up to this one. */
  cursors: string[];
  turnTo: (cursors: string[]) => void;
}

export function Pager({ page: { items, total, cursor }, cursors, turnTo }: PagerProps): VNode | null {
  if (!cursor && cursors.length === 0) return null;
  const before = cursors.length * PAGE_SIZE;
  // A disabled button would lose the focus.
  const button = (text: string, to: string[] | false): VNode => (
    <button type="button" aria-disabled={!to} onClick={() => to && turnTo(to)}>
      {text}
    </button>
  );
  return (
    <Row>
      {button('Previous', cursors.length > 0 && cursors.slice(0, -1))}
      {button('Next', cursor !== null && [...cursors, cursor])}
      <span class="quiet" role="status">
        {items.length > 0 && `${figure(before + 1)}–${figure(before + items.length)} of `}
        {figure(total)}
      </span>
    </Row>
  );
}

interface LiveTableProps<Item> extends TableProps<Item> {
  /** Tells this list apart from the view's other lists. */
  name: string;
  load: (paging: Paging) => Promise<List<Item>>;
  everyMs?: number;
}

/** One of the API's lists, a page at a time, which keeps itself up to date. */
export function LiveTable<Item>({
  name,
  load,
  everyMs = NOW_AND_THEN_MS,
  ...table
}: LiveTableProps<Item>): VNode {
  const [cursors, turnTo] = useKept<string[]>(`${name} cursors`, []);
  const cursor = cursors.at(-1);
  const live = useLive(
    async () => ({ page: await load({ cursor, limit: PAGE_SIZE }), cursors }),
    everyMs,
    cursor,
  );
  return (
    <Shown live={live}>
      {(shown) => (
        <>
          <Table items={shown.page.items} {...table} />
          <Pager {...shown} turnTo={turnTo} />
        </>
      )}
    </Shown>
  );
}

const INSTANT = /\d{4}-\d\d-\d\dT[\d:.]+\+\d\d:\d\d/g;

export const describeLine = ({ hva, tekst }: TimelineLine): string =>
  hva === 'FEILET' ? `A call failed: ${tekst}` : tekst.replace(INSTANT, osloText);

const TIMELINE: Listing<TimelineLine> = {
  columns: {
    'Oslo time': ({ tidspunkt }) => time(tidspunkt),
    What: describeLine,
    By: ({ utfoertAv, begrunnelse }) => utfoertAv && [utfoertAv, begrunnelse].filter(Boolean).join(': '),
  },
};

export const Timeline = ({ lines }: { lines: TimelineLine[] }): VNode => (
  <Section title="Timeline">
    <Table items={lines} listing={TIMELINE} />
  </Section>
);
