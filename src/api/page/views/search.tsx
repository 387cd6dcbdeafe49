// The search. A person gets no address: what was typed, and what was found, are in the view's memory alone.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as api from '../api';
import { parseSearchText } from '../input/search';
import { NoticeBox, MutedText, LayoutRow, PageSection, renderOsloTime } from '../parts/basics';
import { ErrorNotice, LoadingIndicator } from '../parts/failure';
import { PageForm } from '../parts/form';
import { type TableLayout, ItemTable } from '../parts/table';
import { type PolledFlowOverviews, useFlowOverviews } from '../state/overview';
import { hrefForView, navigateTo, useStateAcrossNavigation } from '../state/place';
import { useRequestAcrossNavigation } from '../state/request';
import type {
  BehandlingJson,
  JournalpostJson,
  PagedListJson,
  FlowOverviewJson,
  PersonSearchResultJson,
} from '../types';
import { formatNumber } from '../words';
import { BEHANDLING_TABLE_LAYOUT } from './behandlinger';
import { RecipientDeadLettersSection } from './dead-letters';
import { HENDELSE_TABLE_LAYOUT } from './hendelser';
import { JOURNALPOST_TABLE_LAYOUT } from './journalposter';

export function PageSearchField(): VNode {
  const [searched] = useStateAcrossNavigation('searched', '');
  const [text, setText] = useState(searched);
  const input = useRef<HTMLInputElement>(null);
  // Each search is a new place, with a new field. That field takes the focus, so that a typo can be mended at once.
  useLayoutEffect(() => {
    if (searched) input.current?.focus();
  }, []);
  return (
    <search>
      <PageForm onSubmit={() => navigateTo(hrefForView('soek'), { remembered: { searched: text } })}>
        <input
          ref={input}
          type="search"
          aria-label="Search"
          placeholder="Ident, id or number"
          title="A person, event, journalpost, oppgave, sak or søknad"
          spellcheck={false}
          required
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button>Search</button>
      </PageForm>
    </search>
  );
}

function found<Item>(
  title: string,
  list: PagedListJson<Item> | undefined,
  listing: TableLayout<Item>,
  empty?: string,
): VNode | undefined {
  return (
    list && (
      <PageSection title={title}>
        <ItemTable items={list.items} listing={listing} empty={empty} />
        {list.total > list.items.length && (
          <MutedText>
            These are {formatNumber(list.items.length)} of {formatNumber(list.total)}.
          </MutedText>
        )}
      </PageSection>
    )
  );
}

const person = (
  ident: string,
  { advarsel, hendelser, journalposter, behandlinger }: PersonSearchResultJson,
): VNode => (
  <>
    <h1>Person {ident}</h1>
    {advarsel && <NoticeBox tone="held" title={advarsel} />}
    {found('Events', hendelser, HENDELSE_TABLE_LAYOUT)}
    {found('Journalposter', journalposter, JOURNALPOST_TABLE_LAYOUT)}
    {found('Behandlinger', behandlinger, BEHANDLING_TABLE_LAYOUT)}
    {behandlinger && (
      <MutedText>
        Søknader are found by the child, and only while they need an oppgave. For a parent, search for the
        child or the sak.
      </MutedText>
    )}
  </>
);

/** The address of the one thing that was found, or else what to show. */
type Finding = string | VNode;

/** What several lists have between them, each item once. */
async function union<Item>(
  lists: Promise<PagedListJson<Item>>[],
  { keyOf }: TableLayout<Item>,
): Promise<PagedListJson<Item>> {
  const all = (await Promise.all(lists)).flatMap(({ items }) => items);
  const items = [...new Map(all.map((item) => [keyOf?.(item), item])).values()];
  return { items, total: items.length, cursor: null };
}

function journalposterWith(number: string): Promise<PagedListJson<JournalpostJson>> {
  const filters = [
    { oppgaveId: number },
    { journalpostId: `JOARK-${number}` },
    { journalpostId: `BID-${number}` },
  ];
  return union(filters.map(api.fetchJournalposter), JOURNALPOST_TABLE_LAYOUT);
}

function behandlingerWith(number: string): Promise<PagedListJson<BehandlingJson>> {
  const fields = ['behandlingsid', 'soknadsid', 'sak', 'oppgaveId'];
  return union(
    fields.map((field) => api.fetchBehandlinger({ [field]: number })),
    BEHANDLING_TABLE_LAYOUT,
  );
}

/** Text without a prefix is looked for among all that it can be, in the flows that run here. */
async function withoutPrefix(
  { number, kortId }: { number?: string; kortId?: string },
  { abonnent, arbeidsflyt }: Partial<Record<string, FlowOverviewJson>>,
): Promise<Finding> {
  const [events, posts, behandlinger] = await Promise.all([
    kortId && abonnent ? api.fetchHendelser({ kortId }) : undefined,
    number && arbeidsflyt ? journalposterWith(number) : undefined,
    number && arbeidsflyt?.behandlinger ? behandlingerWith(number) : undefined,
  ]);
  if (!events && !posts) throw notHere(number ? 'arbeidsflyt' : 'abonnent');
  const [first, second] = [
    ...(events?.items ?? []).map(({ hendelseId }) => hrefForView('hendelse', hendelseId)),
    ...(posts?.items ?? []).map(({ journalpostId }) => hrefForView('journalpost', journalpostId)),
    ...(behandlinger?.items ?? []).map(({ id }) => hrefForView('behandling', id)),
  ];
  if (first && !second) return first;
  return (
    <>
      <h1>{number ? `Number ${number}` : `Id ${kortId}`}</h1>
      {found('Events', events, HENDELSE_TABLE_LAYOUT, "No event's id begins with this.")}
      {found(
        'Journalposter',
        posts,
        JOURNALPOST_TABLE_LAYOUT,
        'The service knows no journalpost with this number, or with such an oppgave.',
      )}
      {found(
        'Behandlinger',
        behandlinger,
        BEHANDLING_TABLE_LAYOUT,
        'The service knows no sak or søknad with this number, and no behandling with it or with such an oppgave.',
      )}
      {posts && !behandlinger && (
        <MutedText>Søknader are not kept here, so no sak or søknad was looked for.</MutedText>
      )}
      {posts?.total === 0 && (
        <MutedText>
          To stop or synchronise a journalpost that the service has not seen, search for its own id, with BID-
          or JOARK- in front. An oppgave's number is not that id.
        </MutedText>
      )}
      {posts && <RecipientDeadLettersSection messageKey={`oppgave-${number}`} />}
    </>
  );
}

const notHere = (flyt: string): Error => new Error(`That would be in ${flyt}, which does not run here.`);

async function find(typed: string, { data: flows }: PolledFlowOverviews): Promise<Finding> {
  const sought = parseSearchText(typed);
  function inFlow(flyt: string, href: string): string {
    if (flows && !flows[flyt]) throw notHere(flyt);
    return href;
  }
  if ('ident' in sought) return person(sought.ident, await api.fetchPersonSearchResult(sought.ident));
  if ('hendelse' in sought) return inFlow('abonnent', hrefForView('hendelse', sought.hendelse));
  if ('journalpost' in sought) return inFlow('arbeidsflyt', hrefForView('journalpost', sought.journalpost));
  if ('behandling' in sought) return inFlow('arbeidsflyt', hrefForView('behandling', sought.behandling));
  // The search can come before the first overview.
  return withoutPrefix(sought, flows ?? (await api.fetchFlowOverviews()));
}

/** The focus stays in the search field, so a screen reader is told of the result in this way. */
export const SearchResultView = (): VNode => (
  <div aria-live="polite">
    <Result />
  </div>
);

function Result(): VNode {
  const overview = useFlowOverviews();
  const [searched] = useStateAcrossNavigation('searched', '');
  const { run, pending, answer, at, error } = useRequestAcrossNavigation<Finding>('found');
  const search = (): void => void run(() => find(searched, overview));
  useLayoutEffect(() => {
    // Back shows what was found then, and so logs no new look.
    if (searched && !pending && !answer && !error) search();
    if (typeof answer === 'string') navigateTo(answer, { replace: true });
  }, [answer]);

  if (answer && typeof answer !== 'string') {
    return (
      <>
        {answer}
        <LayoutRow>
          <button type="button" onClick={search}>
            Search again
          </button>
          <span class="quiet">As of {renderOsloTime(at)}</span>
        </LayoutRow>
      </>
    );
  }
  return (
    <>
      <h1>Search</h1>
      {!searched && (
        <MutedText>A search is not kept when the page is reloaded. Type it again above.</MutedText>
      )}
      {pending && <LoadingIndicator />}
      {error !== undefined && <ErrorNotice error={error} retry={search} />}
    </>
  );
}
