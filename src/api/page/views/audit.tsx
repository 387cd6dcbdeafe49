// Who has looked at, searched for or changed what.

import type { ComponentChildren, VNode } from 'preact';
import * as api from '../api';
import { IDENT_FORM, identIn, tidy } from '../input/forms';
import { Note, Quiet, Row, Section, State, time } from '../parts/basics';
import { Failure } from '../parts/failure';
import { Focused } from '../parts/focus';
import { Form, Input, Submit, useFields } from '../parts/form';
import { checkPeriod, Period } from '../parts/period';
import { type Listing, PAGE_SIZE, Pager, Table } from '../parts/table';
import { address } from '../state/place';
import { useRequest } from '../state/request';
import type { AuditEntry, List, Warned } from '../types';
import { count, word } from '../words';
import { hendelseLink, shortId } from './hendelser';
import { recipientLink } from './journalposter';

/** What a request did, by the first pattern that fits its route. */
const DID: [RegExp, string][] = [
  [/\/audit\/soek$/, 'Searched this log'],
  [/\/soek$/, 'Searched for a person'],
  [/\/innhold$/, 'Looked at the content of'],
  [/\/forkast$/, 'Discarded'],
  [/\/gjenoppta$/, 'Reopened'],
  [/\/kjoer-naa$/, 'Asked to run now:'],
  [/\/send-igjen$/, 'Asked to send again:'],
  [/\/synkroniser$/, 'Asked to synchronise'],
  [/\/stopp$/, 'Stopped'],
  [/\/proev-igjen$/, 'Asked to replay'],
  [/\/pause$/, 'Paused'],
  [/\/fortsett$/, 'Continued'],
  [/\/vekk$/, 'Asked to run now in'],
  [/^restored$/, 'Noted a restore of'],
  [/\/kvitter-tap$/, 'Acknowledged lost records in'],
  [/^CANCEL /, 'Discarded, by a cancel in Temporal:'],
  [/^DELETE /, 'Deleted'],
  [/^GET \S+\/dead-letters\//, 'Looked at the payload of'],
];

const HANDLING = { access: 'Looked at', search: 'Searched', update: 'Changed' };

function objectOf({ request, objekt, antall }: AuditEntry): ComponentChildren {
  const isLetter = request.includes('/dead-letters');
  if (!objekt) return antall > 0 && count(antall, isLetter ? 'dead letter' : 'event');
  if (request.includes('/hendelser')) return hendelseLink(objekt, `event ${shortId(objekt)}`);
  const letter = objekt.replace('dead-letter-', '');
  return isLetter ? <a href={address('dead-letter', letter)}>dead letter {letter}</a> : recipientLink(objekt);
}

function describe(entry: AuditEntry): VNode {
  const { handling, request, avvist } = entry;
  // A search on the route of an action is the dry run of a list.
  const isDryRun = handling === 'search' && !request.endsWith('/soek');
  const did = DID.find(([route]) => route.test(request))?.[1] ?? word(HANDLING, handling);
  return (
    <>
      {isDryRun ? 'Looked up a list of people in a dry run' : [did, ' ', objectOf(entry)]}
      {avvist && (
        <div>
          <State of={['held', isDryRun ? 'Was refused some of them' : 'Was refused, and saw nothing']} />
        </div>
      )}
    </>
  );
}

const ENTRIES: Listing<AuditEntry> = {
  columns: {
    'Oslo time': ({ tidspunkt }) => time(tidspunkt),
    Who: ({ utfoertAv }) => utfoertAv,
    Did: describe,
    Begrunnelse: ({ begrunnelse }) => begrunnelse,
  },
};

const BLANK = { ident: '', utfoertAv: '', fra: '', til: '' };

function readFilter(values: typeof BLANK): api.AuditFilter {
  const [typed, utfoertAv] = [tidy(values.ident), tidy(values.utfoertAv)];
  const ident = identIn(typed);
  const { fra, til } = values;
  if (typed && !ident) throw new Error(IDENT_FORM);
  checkPeriod('Done', fra, til);
  if (!ident && !utfoertAv && !fra && !til) throw new Error('Give a person, a user or a period.');
  return { ident, utfoertAv, fra, til };
}

export function Audit(): VNode {
  const { run, forget, pending, answer, at, error } = useRequest<{
    page: List<AuditEntry> & Warned;
    cursors: string[];
  }>('entries');
  const { values, field } = useFields(BLANK, forget);
  const search = (cursors: string[]): void =>
    void run(async () => ({
      page: await api.audit({ ...readFilter(values), limit: PAGE_SIZE, cursor: cursors.at(-1) }),
      cursors,
    }));
  return (
    <>
      <h1>Who has looked</h1>
      <Quiet>Every look, search and change in the last year. This search is logged too.</Quiet>
      <Section>
        <Form onSubmit={() => search([])}>
          <Row>
            <Input label="The person's ident" field={field('ident')} />
            <Input label="The user's NAVident" field={field('utfoertAv')} />
          </Row>
          <Period name="Done" from={field('fra')} to={field('til')} />
          {error !== undefined && <Failure error={error} />}
          <Row>
            <Submit busy={pending}>Find</Submit>
          </Row>
        </Form>
      </Section>
      {answer && (
        <Focused key={at}>
          <Section title={count(answer.page.total, 'entry', 'entries')}>
            {answer.page.advarsel && (
              <Note tone="held" title="This may not be all">
                {answer.page.advarsel}
              </Note>
            )}
            <Table items={answer.page.items} listing={ENTRIES} />
            <Pager {...answer} turnTo={search} />
          </Section>
        </Focused>
      )}
    </>
  );
}
