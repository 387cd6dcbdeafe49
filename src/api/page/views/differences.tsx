import type { VNode } from 'preact';
import * as api from '../api';
import { lines, Note, Quiet, Section, time } from '../parts/basics';
import { type Listing, LiveTable } from '../parts/table';
import { useOverview } from '../state/overview';
import type * as Api from '../types';
import { recipientLink } from './journalposter';

const DIFFERENCES: Listing<Api.Difference> = {
  keyOf: ({ mottaker }) => mottaker,
  columns: {
    For: ({ mottaker }) => recipientLink(mottaker),
    Since: ({ siden }) => time(siden),
    'Would be written': ({ skrivinger }) => lines(skrivinger.map(({ tekst }) => tekst)),
  },
};

export function Difference(): VNode {
  const arbeidsflyt = useOverview().data?.arbeidsflyt;
  return (
    <>
      <h1>Differences</h1>
      <Quiet>
        What a shadow would still write, after the old application has had its time. Those of person events
        come from <code>hendelsesflyt compare</code>.
      </Quiet>
      {arbeidsflyt && !arbeidsflyt.shadow && (
        <Note tone="plain" title="No shadow runs here">
          Nothing is being compared, so an empty list does not mean that the old application agrees.
        </Note>
      )}
      <Section>
        <LiveTable name="differences" listing={DIFFERENCES} load={api.differences} />
      </Section>
    </>
  );
}
