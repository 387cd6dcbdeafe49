// The search. A person gets no address: what was typed, and what was found, are in the view's memory alone.

import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as api from '../api';
import { readSearch } from '../input/search';
import { Note, Quiet, Row, Section, time } from '../parts/basics';
import { Failure, Loading } from '../parts/failure';
import { Form } from '../parts/form';
import { type Listing, Table } from '../parts/table';
import { type LiveOverviews, useOverview } from '../state/overview';
import { address, go, useKept } from '../state/place';
import { useRequest } from '../state/request';
import type { Behandling, Journalpost, List, Overview, PersonFound } from '../types';
import { figure } from '../words';
import { BEHANDLINGER } from './behandlinger';
import { DeadLettersOf } from './dead-letters';
import { HENDELSER } from './hendelser';
import { JOURNALPOSTER } from './journalposter';

export function SearchField(): VNode {
  const [searched] = useKept('searched', '');
  const [text, setText] = useState(searched);
  const input = useRef<HTMLInputElement>(null);
  // Each search is a new place, with a new field. That field takes the focus, so that a typo can be mended at once.
  useLayoutEffect(() => {
    if (searched) input.current?.focus();
  }, []);
  return (
    <search>
      <Form onSubmit={() => go(address('soek'), { remembered: { searched: text } })}>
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
      </Form>
    </search>
  );
}

function found<Item>(
  title: string,
  list: List<Item> | undefined,
  listing: Listing<Item>,
  empty?: string,
): VNode | undefined {
  return (
    list && (
      <Section title={title}>
        <Table items={list.items} listing={listing} empty={empty} />
        {list.total > list.items.length && (
          <Quiet>
            These are {figure(list.items.length)} of {figure(list.total)}.
          </Quiet>
        )}
      </Section>
    )
  );
}

const person = (ident: string, { advarsel, hendelser, journalposter, behandlinger }: PersonFound): VNode => (
  <>
    <h1>Person {ident}</h1>
    {advarsel && <Note tone="held" title={advarsel} />}
    {found('Events', hendelser, HENDELSER)}
    {found('Journalposter', journalposter, JOURNALPOSTER)}
    {found('Behandlinger', behandlinger, BEHANDLINGER)}
    {behandlinger && (
      <Quiet>
        Søknader are found by the child, and only while they need an oppgave. For a parent, search for the
        child or the sak.
      </Quiet>
    )}
  </>
);

/** The address of the one thing that was found, or else what to show. */
type Finding = string | VNode;

/** What several lists have between them, each item once. */
async function union<Item>(lists: Promise<List<Item>>[], { keyOf }: Listing<Item>): Promise<List<Item>> {
  const all = (await Promise.all(lists)).flatMap(({ items }) => items);
  const items = [...new Map(all.map((item) => [keyOf?.(item), item])).values()];
  return { items, total: items.length, cursor: null };
}

function journalposterWith(number: string): Promise<List<Journalpost>> {
  const filters = [
    { oppgaveId: number },
    { journalpostId: `JOARK-${number}` },
    { journalpostId: `BID-${number}` },
  ];
  return union(filters.map(api.journalposter), JOURNALPOSTER);
}

function behandlingerWith(number: string): Promise<List<Behandling>> {
  const fields = ['behandlingsid', 'soknadsid', 'sak', 'oppgaveId'];
  return union(
    fields.map((field) => api.behandlinger({ [field]: number })),
    BEHANDLINGER,
  );
}

/** Text without a prefix is looked for among all that it can be, in the flows that run here. */
async function withoutPrefix(
  { number, kortId }: { number?: string; kortId?: string },
  { abonnent, arbeidsflyt }: Partial<Record<string, Overview>>,
): Promise<Finding> {
  const [events, posts, behandlinger] = await Promise.all([
    kortId && abonnent ? api.hendelser({ kortId }) : undefined,
    number && arbeidsflyt ? journalposterWith(number) : undefined,
    number && arbeidsflyt?.behandlinger ? behandlingerWith(number) : undefined,
  ]);
  if (!events && !posts) throw notHere(number ? 'arbeidsflyt' : 'abonnent');
  const [first, second] = [
    ...(events?.items ?? []).map(({ hendelseId }) => address('hendelse', hendelseId)),
    ...(posts?.items ?? []).map(({ journalpostId }) => address('journalpost', journalpostId)),
    ...(behandlinger?.items ?? []).map(({ id }) => address('behandling', id)),
  ];
  if (first && !second) return first;
  return (
    <>
      <h1>{number ? `Number ${number}` : `Id ${kortId}`}</h1>
      {found('Events', events, HENDELSER, "No event's id begins with this.")}
      {found(
        'Journalposter',
        posts,
        JOURNALPOSTER,
        'The service knows no journalpost with this number, or with such an oppgave.',
      )}
      {found(
        'Behandlinger',
        behandlinger,
        BEHANDLINGER,
        'The service knows no sak or søknad with this number, and no behandling with it or with such an oppgave.',
      )}
      {posts && !behandlinger && (
        <Quiet>Søknader are not kept here, so no sak or søknad was looked for.</Quiet>
      )}
      {posts?.total === 0 && (
        <Quiet>
          To stop or synchronise a journalpost that the service has not seen, search for its own id, with BID-
          or JOARK- in front. An oppgave's number is not that id.
        </Quiet>
      )}
      {posts && <DeadLettersOf messageKey={`oppgave-${number}`} />}
    </>
  );
}

const notHere = (flyt: string): Error => new Error(`That would be in ${flyt}, which does not run here.`);

async function find(typed: string, { data: flows }: LiveOverviews): Promise<Finding> {
  const sought = readSearch(typed);
  function inFlow(flyt: string, href: string): string {
    if (flows && !flows[flyt]) throw notHere(flyt);
    return href;
  }
  if ('ident' in sought) return person(sought.ident, await api.searchForPerson(sought.ident));
  if ('hendelse' in sought) return inFlow('abonnent', address('hendelse', sought.hendelse));
  if ('journalpost' in sought) return inFlow('arbeidsflyt', address('journalpost', sought.journalpost));
  if ('behandling' in sought) return inFlow('arbeidsflyt', address('behandling', sought.behandling));
  // The search can come before the first overview.
  return withoutPrefix(sought, flows ?? (await api.overview()));
}

/** The focus stays in the search field, so a screen reader is told of the result in this way. */
export const Search = (): VNode => (
  <div aria-live="polite">
    <Result />
  </div>
);

function Result(): VNode {
  const overview = useOverview();
  const [searched] = useKept('searched', '');
  const { run, pending, answer, at, error } = useRequest<Finding>('found');
  const search = (): void => void run(() => find(searched, overview));
  useLayoutEffect(() => {
    // Back shows what was found then, and so logs no new look.
    if (searched && !pending && !answer && !error) search();
    if (typeof answer === 'string') go(answer, { replace: true });
  }, [answer]);

  if (answer && typeof answer !== 'string') {
    return (
      <>
        {answer}
        <Row>
          <button type="button" onClick={search}>
            Search again
          </button>
          <span class="quiet">As of {time(at)}</span>
        </Row>
      </>
    );
  }
  return (
    <>
      <h1>Search</h1>
      {!searched && <Quiet>A search is not kept when the page is reloaded. Type it again above.</Quiet>}
      {pending && <Loading />}
      {error !== undefined && <Failure error={error} retry={search} />}
    </>
  );
}
