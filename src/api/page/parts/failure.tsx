// What went wrong, in the page's words.

import type { VNode } from 'preact';
import { ApiRequestError } from '../http';
import { BadPastedLinesError } from '../input/list';
import { type PolledData, refreshPolledData } from '../state/live';
import type { HttpProblemJson } from '../types';
import { countWithNoun, type StatusColour, labelForCode } from '../words';
import { renderAsLines, NoticeBox, MutedText, renderOsloTime } from './basics';

/** The API's fields, by the labels that the forms give them. */
const LABELS: Record<string, string> = {
  begrunnelse: 'Begrunnelse',
  filter: 'The filter',
  ident: 'Ident',
  identer: 'The list',
  ider: 'The list',
  id: 'The id',
  utfoertAv: 'User',
  fra: 'From',
  til: 'To',
  ferdigFra: 'Finished from',
  ferdigTil: 'Finished to',
  nesteFra: 'Due from',
  nesteTil: 'Due to',
};

const TITLES: Record<string, [StatusColour, string]> = {
  PERSON_REFUSED: ['held', 'You do not have access to this person'],
  PAYLOAD_UNCHECKABLE: ['held', 'This cannot be shown'],
  CHECK_NOT_SET_UP: ['held', 'People cannot be shown here'],
  CHECK_DOWN: ['bad', 'Your access cannot be checked now'],
  PLAN_EXPIRED: ['held', 'Nothing was changed: the dry run is too old'],
  PLAN_UNKNOWN: ['held', 'That dry run is not known, or expired unused'],
  PAUSE_CHANGED: ['held', 'Nothing was changed: the pauses have changed since you looked'],
  NOT_CAUGHT_UP: ['held', 'Not yet: the flow stays paused'],
  NOT_IMPORTED: ['held', 'Not yet: the flow stays paused'],
};

function fieldsInWords(fields: NonNullable<HttpProblemJson['felter']>): string {
  const label = (felt: string): string => labelForCode(LABELS, felt.replace(/^filter\.|\.\d+$/g, ''));
  const said = (melding: string): string =>
    melding.replace(/(?<=^is before )\w+/, (other) => `“${label(other)}”`);
  return fields.map(({ felt, melding }) => `${label(felt)} ${said(melding)}.`).join(' ');
}

function inWords(error: unknown): [tone: StatusColour, title: string, detail?: string] {
  if (!(error instanceof ApiRequestError))
    return ['bad', error instanceof Error ? error.message : String(error)];
  const { status, problem, message } = error;
  if (error.mayHaveChanged) return ['held', 'The change may have been made', `${message}.`];
  if (status === 401) return ['bad', 'You are no longer logged in', 'Reload the page.'];
  if (problem?.felter) return ['bad', fieldsInWords(problem.felter)];
  const title = TITLES[problem?.kode ?? ''];
  // A detail may begin with the name of the API's field. A title says what its first sentence does.
  if (title) return [...title, message.replace(/^[a-z]\w*: [^.]*\. /, '')];
  return ['bad', message.replace(/^[a-z]\w*: (.)/, (_, first: string) => first.toUpperCase())];
}

interface FailureProps {
  error: unknown;
  /** What to do when a change may have been made. */
  advice?: string;
  retry?: () => void;
}

export function ErrorNotice({ error, advice, retry }: FailureProps): VNode {
  if (error instanceof BadPastedLinesError) {
    return (
      <NoticeBox
        tone="bad"
        title={`${countWithNoun(error.sentences.length, 'line')} of the list must be mended`}
        role="alert"
      >
        <div class="scrolls" tabIndex={0}>
          {renderAsLines(error.sentences)}
        </div>
      </NoticeBox>
    );
  }
  const [tone, title, detail] = inWords(error);
  const failed = error instanceof ApiRequestError ? error : undefined;
  const mayPass = failed && (failed.status === undefined || failed.status >= 500);
  return (
    <NoticeBox tone={tone} title={title} role="alert">
      {detail && (
        <p>
          {detail} {failed?.mayHaveChanged && advice}
        </p>
      )}
      {retry && mayPass && <TryAgain onClick={retry} />}
    </NoticeBox>
  );
}

const TryAgain = ({ onClick }: { onClick: () => void }): VNode => (
  <button type="button" onClick={onClick}>
    Try again
  </button>
);

export const LoadingIndicator = (): VNode => (
  <div class="loading">
    <MutedText>Loading …</MutedText>
  </div>
);

/** Shows live data, or why there is none. Data that may no longer be true says so. */
export function PolledDataOrError<Data>({
  live,
  children,
}: {
  live: PolledData<Data>;
  children: (data: Data) => VNode;
}): VNode {
  const { data, at, error, isOld } = live;
  if (data === undefined)
    return error ? <ErrorNotice error={error} retry={refreshPolledData} /> : <LoadingIndicator />;
  return (
    <>
      {isOld && (
        <NoticeBox
          tone="held"
          title={<>This is from {renderOsloTime(at)}, and may be out of date</>}
          role="status"
        >
          {error !== undefined && (
            <p>{inWords(error).slice(1).join('. ').replace(/\.?$/, '.')} The page keeps trying.</p>
          )}
          <TryAgain onClick={refreshPolledData} />
        </NoticeBox>
      )}
      <div key="data" class={isOld ? 'old' : undefined}>
        {children(data)}
      </div>
    </>
  );
}
