import type { VNode } from 'preact';
import * as api from '../api';
import { renderAsLines, NoticeBox, MutedText, PageSection, renderOsloTime } from '../parts/basics';
import { type TableLayout, PolledTable } from '../parts/table';
import { useFlowOverviews } from '../state/overview';
import type * as Api from '../types';
import { recipientLink } from './journalposter';

const DIFFERENCES: TableLayout<Api.ShadowDifferenceJson> = {
  keyOf: ({ mottaker }) => mottaker,
  columns: {
    For: ({ mottaker }) => recipientLink(mottaker),
    Since: ({ siden }) => renderOsloTime(siden),
    'Would be written': ({ skrivinger }) => renderAsLines(skrivinger.map(({ tekst }) => tekst)),
  },
};

export function ShadowDifferencesView(): VNode {
  const arbeidsflyt = useFlowOverviews().data?.arbeidsflyt;
  return (
    <>
      <h1>Differences</h1>
      <MutedText>
        What a shadow would still write, after the old application has had its time. Those of person events
        come from <code>hendelsesflyt compare</code>.
      </MutedText>
      {arbeidsflyt && !arbeidsflyt.shadow && (
        <NoticeBox tone="plain" title="No shadow runs here">
          Nothing is being compared, so an empty list does not mean that the old application agrees.
        </NoticeBox>
      )}
      <PageSection>
        <PolledTable name="differences" listing={DIFFERENCES} load={api.fetchShadowDifferences} />
      </PageSection>
    </>
  );
}
