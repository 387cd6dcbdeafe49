import type { ComponentChildren, VNode } from 'preact';
import type { PagingParams } from '../api';
import { SLOW_POLL_MS, usePolledData } from '../state/live';
import { useStateAcrossNavigation } from '../state/place';
import type { TimelineLineJson, PagedListJson } from '../types';
import { formatNumber } from '../words';
import {
  hasContentToShow,
  formatOsloTime,
  MutedText,
  LayoutRow,
  PageSection,
  renderOsloTime,
} from './basics';
import { PolledDataOrError } from './failure';

export const TABLE_PAGE_SIZE = 50;

/** How a kind of thing is listed. */
export interface TableLayout<Item> {
  /** Each heading, with what makes its cell. */
  columns: Record<string, (item: Item) => ComponentChildren>;
  /** Lets a row keep the focus when others come and go. */
  keyOf?: (item: Item) => string | number;
}

interface TableProps<Item> {
  listing: TableLayout<Item>;
  empty?: string;
}

export function ItemTable<Item>({
  items,
  listing,
  empty = 'None.',
}: TableProps<Item> & { items: Item[] }): VNode {
  if (items.length === 0) return <MutedText>{empty}</MutedText>;
  // A column that no row has anything in is left out.
  const columns = Object.entries(listing.columns).filter(([, cell]) =>
    items.some((item) => hasContentToShow(cell(item))),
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
  page: PagedListJson<unknown>;
  /** The cursor of each page after the first, up to this one. */
  cursors: string[];
  turnTo: (cursors: string[]) => void;
}

export function TablePager({ page: { items, total, cursor }, cursors, turnTo }: PagerProps): VNode | null {
  if (!cursor && cursors.length === 0) return null;
  const before = cursors.length * TABLE_PAGE_SIZE;
  // A disabled button would lose the focus.
  const button = (text: string, to: string[] | false): VNode => (
    <button type="button" aria-disabled={!to} onClick={() => to && turnTo(to)}>
      {text}
    </button>
  );
  return (
    <LayoutRow>
      {button('Previous', cursors.length > 0 && cursors.slice(0, -1))}
      {button('Next', cursor !== null && [...cursors, cursor])}
      <span class="quiet" role="status">
        {items.length > 0 && `${formatNumber(before + 1)}–${formatNumber(before + items.length)} of `}
        {formatNumber(total)}
      </span>
    </LayoutRow>
  );
}

interface LiveTableProps<Item> extends TableProps<Item> {
  /** Tells this list apart from the view's other lists. */
  name: string;
  load: (paging: PagingParams) => Promise<PagedListJson<Item>>;
  everyMs?: number;
}

/** One of the API's lists, a page at a time, which keeps itself up to date. */
export function PolledTable<Item>({
  name,
  load,
  everyMs = SLOW_POLL_MS,
  ...table
}: LiveTableProps<Item>): VNode {
  const [cursors, turnTo] = useStateAcrossNavigation<string[]>(`${name} cursors`, []);
  const cursor = cursors.at(-1);
  const live = usePolledData(
    async () => ({ page: await load({ cursor, limit: TABLE_PAGE_SIZE }), cursors }),
    everyMs,
    cursor,
  );
  return (
    <PolledDataOrError live={live}>
      {(shown) => (
        <>
          <ItemTable items={shown.page.items} {...table} />
          <TablePager {...shown} turnTo={turnTo} />
        </>
      )}
    </PolledDataOrError>
  );
}

const INSTANT = /\d{4}-\d\d-\d\dT[\d:.]+\+\d\d:\d\d/g;

export const describeTimelineLine = ({ hva, tekst }: TimelineLineJson): string =>
  hva === 'FEILET' ? `A call failed: ${tekst}` : tekst.replace(INSTANT, formatOsloTime);

const TIMELINE: TableLayout<TimelineLineJson> = {
  columns: {
    'Oslo time': ({ tidspunkt }) => renderOsloTime(tidspunkt),
    What: describeTimelineLine,
    By: ({ utfoertAv, begrunnelse }) => utfoertAv && [utfoertAv, begrunnelse].filter(Boolean).join(': '),
  },
};

export const TimelineSection = ({ lines }: { lines: TimelineLineJson[] }): VNode => (
  <PageSection title="Timeline">
    <ItemTable items={lines} listing={TIMELINE} />
  </PageSection>
);
