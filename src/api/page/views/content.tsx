// An event's personal data.

import type { VNode } from 'preact';
import * as api from '../api';
import { NameValueList, NoticeBox, MutedText, PageSection, renderOsloTime } from '../parts/basics';
import { PersonalDataOnRequest } from '../parts/personal';
import { type TableLayout, ItemTable } from '../parts/table';
import type { HendelseDetailsJson, HendelseContentJson } from '../types';
import { HENDELSE_ACTION_TEXTS, RESEND_MODE_TEXTS, labelForCode } from '../words';

type SentBody = HendelseContentJson['sendt'][number];

const ROLE = {
  PERSON: 'The person',
  BARN: 'Child',
  MOR: 'Mother',
  FAR: 'Father',
  MEDMOR: 'Co-mother',
  FORELDER: 'Parent',
};

const SENDER: Record<SentBody['avsender'], string> = {
  OSS: 'This service',
  FP_MOTTAK: 'fp-mottak',
  SKYGGE: "A shadow's guess",
};

const FPSAK_ANSWER: Record<NonNullable<SentBody['svar']>, string> = {
  REGISTRERT: 'Registered it',
  HADDE_ID: 'Already had the id',
};

const yesOrNo = (value: boolean): string => (value ? 'Yes' : 'No');

const AKTOERER: TableLayout<HendelseContentJson['aktoerer'][number]> = {
  columns: {
    Role: ({ rolle }) => labelForCode(ROLE, rolle),
    Ident: ({ ident }) => ident,
    AktørId: ({ aktoerId }) => aktoerId ?? 'PDL has none',
    'Had a sak': ({ harSak }) => (harSak === null ? 'Not asked' : yesOrNo(harSak)),
    'FP-Sak was told': ({ meldt, muligMeldt }) => (muligMeldt && !meldt ? 'Not confirmed' : yesOrNo(meldt)),
  },
};

const Delivery = ({ levering, number }: { levering: SentBody; number: number }): VNode => (
  <>
    <h3>Delivery {number}</h3>
    <NameValueList
      of={{
        'Sent by': SENDER[levering.avsender],
        'Last call': renderOsloTime(levering.begynt),
        'FP-Sak': levering.svar ? FPSAK_ANSWER[levering.svar] : 'Has not confirmed it',
      }}
    />
    <pre>{JSON.stringify({ hendelse: levering.hendelse }, null, 2)}</pre>
  </>
);

const ERASED = <MutedText>It is no longer stored.</MutedText>;

/** How to reach a parent who has been registered since, with a button that this event or its chain has. */
function adviceOnLateParent({
  handlinger,
  kanSendesSom,
  utfall,
  kjede,
}: HendelseDetailsJson): string | false {
  const begin = 'If another has been registered since,';
  if (kanSendesSom.includes('BARE_NYE'))
    return `${begin} press ${HENDELSE_ACTION_TEXTS['send-igjen'].name}, and choose “${RESEND_MODE_TEXTS.BARE_NYE.name}”.`;
  if (utfall === 'INGEN_SAK' && handlinger.includes('gjenoppta'))
    return `${begin} press ${HENDELSE_ACTION_TEXTS.gjenoppta.name}.`;
  return utfall !== null && kjede.length > 1 && `${begin} see the last event of its chain.`;
}

function show(
  { slettet, personidenter, dato, aktoerer, sendt, avslag }: HendelseContentJson,
  event: HendelseDetailsJson,
): VNode {
  if (slettet) return ERASED;
  const isBirthWithOneParent =
    aktoerer.length > 1 && aktoerer.filter(({ rolle }) => rolle !== 'BARN').length === 1;
  return (
    <>
      {avslag && (
        <>
          <h3>
            The last refusal: {avslag.aarsak}, {renderOsloTime(avslag.tidspunkt)}
          </h3>
          <pre>{avslag.tekst}</pre>
        </>
      )}
      <NameValueList of={{ Idents: personidenter.join(', '), Date: dato }} />
      <ItemTable items={aktoerer} listing={AKTOERER} empty="It has not been verified in PDL." />
      {isBirthWithOneParent && (
        <NoticeBox tone="held" title="PDL showed only one parent when this was verified">
          {adviceOnLateParent(event)}
        </NoticeBox>
      )}
      {sendt.map((levering, i) => (
        <Delivery levering={levering} number={i + 1} />
      ))}
    </>
  );
}

export function HendelseContentSection({ event }: { event: HendelseDetailsJson }): VNode {
  const { hendelseId, harInnhold, tidslinje } = event;
  if (!harInnhold) return <PageSection title="Content">{ERASED}</PageSection>;
  return (
    <PersonalDataOnRequest
      title="Content"
      about="Whom it is about, what was sent, and the last refusal."
      load={() => api.fetchHendelseContent(hendelseId)}
      version={tidslinje.length}
    >
      {(eventContent) => show(eventContent, event)}
    </PersonalDataOnRequest>
  );
}
