// Who has looked at, searched for or changed what.

import type { ComponentChildren, VNode } from 'preact';
import * as api from '../api';
import { IDENT_FORMAT_HINT, parseTypedIdent, cleanPastedText } from '../input/forms';
import { NoticeBox, MutedText, LayoutRow, PageSection, StatusBadge, renderOsloTime } from '../parts/basics';
import { ErrorNotice } from '../parts/failure';
import { FocusOnMount } from '../parts/focus';
import { PageForm, LabelledInput, SubmitButton, useFormFields } from '../parts/form';
import { requireValidPeriod, PeriodInputs } from '../parts/period';
import { type TableLayout, TABLE_PAGE_SIZE, TablePager, ItemTable } from '../parts/table';
import { hrefForView } from '../state/place';
import { useRequestAcrossNavigation } from '../state/request';
import type { AuditEntryJson, PagedListJson, WithSearchWarning } from '../types';
import { countWithNoun, labelForCode } from '../words';
import { hendelseLink, shortHendelseId } from './hendelser';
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

function objectOf({ request, objekt, antall }: AuditEntryJson): ComponentChildren {
  const isLetter = request.includes('/dead-letters');
  if (!objekt) return antall > 0 && countWithNoun(antall, isLetter ? 'dead letter' : 'event');
  if (request.includes('/hendelser')) return hendelseLink(objekt, `event ${shortHendelseId(objekt)}`);
  const letter = objekt.replace('dead-letter-', '');
  return isLetter ? (
    <a href={hrefForView('dead-letter', letter)}>dead letter {letter}</a>
  ) : (
    recipientLink(objekt)
  );
}

function describe(entry: AuditEntryJson): VNode {
  const { handling, request, avvist } = entry;
  // A search on the route of an action is the dry run of a list.
  const isDryRun = handling === 'search' && !request.endsWith('/soek');
  const did = DID.find(([route]) => route.test(request))?.[1] ?? labelForCode(HANDLING, handling);
  return (
    <>
      {isDryRun ? 'Looked up a list of people in a dry run' : [did, ' ', objectOf(entry)]}
      {avvist && (
        <div>
          <StatusBadge
            of={['held', isDryRun ? 'Was refused some of them' : 'Was refused, and saw nothing']}
          />
        </div>
      )}
    </>
  );
}

const ENTRIES: TableLayout<AuditEntryJson> = {
  columns: {
    'Oslo time': ({ tidspunkt }) => renderOsloTime(tidspunkt),
    Who: ({ utfoertAv }) => utfoertAv,
    Did: describe,
    Begrunnelse: ({ begrunnelse }) => begrunnelse,
  },
};

const BLANK = { ident: '', utfoertAv: '', fra: '', til: '' };

function readFilter(values: typeof BLANK): api.AuditSearchQuery {
  const [typed, utfoertAv] = [cleanPastedText(values.ident), cleanPastedText(values.utfoertAv)];
  const ident = parseTypedIdent(typed);
  const { fra, til } = values;
  if (typed && !ident) throw new Error(IDENT_FORMAT_HINT);
  requireValidPeriod('Done', fra, til);
  if (!ident && !utfoertAv && !fra && !til) throw new Error('Give a person, a user or a period.');
  return { ident, utfoertAv, fra, til };
}

export function AuditLogView(): VNode {
  const { run, forget, pending, answer, at, error } = useRequestAcrossNavigation<{
    page: PagedListJson<AuditEntryJson> & WithSearchWarning;
    cursors: string[];
  }>('entries');
  const { values, field } = useFormFields(BLANK, forget);
  const search = (cursors: string[]): void =>
    void run(async () => ({
      page: await api.fetchAuditEntries({
        ...readFilter(values),
        limit: TABLE_PAGE_SIZE,
        cursor: cursors.at(-1),
      }),
      cursors,
    }));
  return (
    <>
      <h1>Who has looked</h1>
      <MutedText>Every look, search and change in the last year. This search is logged too.</MutedText>
      <PageSection>
        <PageForm onSubmit={() => search([])}>
          <LayoutRow>
            <LabelledInput label="The person's ident" field={field('ident')} />
            <LabelledInput label="The user's NAVident" field={field('utfoertAv')} />
          </LayoutRow>
          <PeriodInputs name="Done" from={field('fra')} to={field('til')} />
          {error !== undefined && <ErrorNotice error={error} />}
          <LayoutRow>
            <SubmitButton busy={pending}>Find</SubmitButton>
          </LayoutRow>
        </PageForm>
      </PageSection>
      {answer && (
        <FocusOnMount key={at}>
          <PageSection title={countWithNoun(answer.page.total, 'entry', 'entries')}>
            {answer.page.advarsel && (
              <NoticeBox tone="held" title="This may not be all">
                {answer.page.advarsel}
              </NoticeBox>
            )}
            <ItemTable items={answer.page.items} listing={ENTRIES} />
            <TablePager {...answer} turnTo={search} />
          </PageSection>
        </FocusOnMount>
      )}
    </>
  );
}
