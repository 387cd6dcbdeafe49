import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type ChildrenProps, MutedText, LayoutRow, PageSection, renderOsloTime } from './basics';
import { ErrorNotice } from './failure';
import { FocusOnMount } from './focus';

interface PersonalProps<Data> {
  title: string;
  /** What it holds. */
  about: ChildrenProps['children'];
  load: () => Promise<Data>;
  /** When this changes, data that is open is fetched again, which is logged as another look. */
  version?: number;
  children: (data: Data) => VNode;
}

interface Look<Data> {
  busy?: true;
  data?: Data;
  at?: number;
  /** When the user last pressed the button. The focus moves to the data then, and not when it is fetched by itself. */
  askedAt?: number;
  error?: unknown;
}

/** Personal data is fetched only when it is asked for, and is gone when the user leaves the view. */
export function PersonalDataOnRequest<Data>({
  title,
  about,
  load,
  version,
  children,
}: PersonalProps<Data>): VNode {
  const [{ busy, data, at, askedAt, error }, setState] = useState<Look<Data>>({});
  const latest = useRef<Promise<Data>>(undefined);

  function look(asked: number | undefined): void {
    const mine = (latest.current = load());
    setState({ busy: true, data, at, askedAt });
    mine.then(
      (answer) => latest.current === mine && setState({ data: answer, at: Date.now(), askedAt: asked }),
      (failure: unknown) => latest.current === mine && setState({ error: failure }),
    );
  }
  function show(): void {
    if (!busy) look(Date.now());
  }
  useEffect(() => {
    if (busy ?? data !== undefined) look(askedAt);
  }, [version]);

  return (
    <PageSection title={title}>
      {data === undefined ? (
        <MutedText>{about} Your look is logged.</MutedText>
      ) : (
        <FocusOnMount key={askedAt}>{children(data)}</FocusOnMount>
      )}
      {error !== undefined && <ErrorNotice error={error} />}
      <LayoutRow>
        <button type="button" aria-disabled={busy} onClick={show}>
          {data === undefined ? `Show ${title.toLowerCase()}` : 'Look again'}
        </button>
        {at && <span class="quiet">As of {renderOsloTime(at)}</span>}
      </LayoutRow>
    </PageSection>
  );
}
