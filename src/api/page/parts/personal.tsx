import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { type Children, Quiet, Row, Section, time } from './basics';
import { Failure } from './failure';
import { Focused } from './focus';

interface PersonalProps<Data> {
  title: string;
  /** What it holds. */
  about: Children['children'];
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
export function Personal<Data>({ title, about, load, version, children }: PersonalProps<Data>): VNode {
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
    <Section title={title}>
      {data === undefined ? (
        <Quiet>{about} Your look is logged.</Quiet>
      ) : (
        <Focused key={askedAt}>{children(data)}</Focused>
      )}
      {error !== undefined && <Failure error={error} />}
      <Row>
        <button type="button" aria-disabled={busy} onClick={show}>
          {data === undefined ? `Show ${title.toLowerCase()}` : 'Look again'}
        </button>
        {at && <span class="quiet">As of {time(at)}</span>}
      </Row>
    </Section>
  );
}
