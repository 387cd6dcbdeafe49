// A key names a behandling or a søknad. Each key has one owner: a recipient, which is called by the first of its keys.

export interface SoknadAndBehandlingIds {
  soknadsid?: number;
  behandlingsid?: number;
}

/** An id has at most 10 digits, so a person's ident is never taken for one. */
export const parseSoknadOrBehandlingId = (text = ''): number | undefined =>
  /^[1-9]\d{0,9}$/.test(text.trim()) ? Number(text) : undefined;

export const soknadKey = (id: number): string => `soknad-${id}`;
export const behandlingKey = (id: number): string => `behandling-${id}`;

export const soknadAndBehandlingKeys = (
  behandlingsid: number | undefined,
  soknader: (number | undefined)[],
): string[] => [
  ...(behandlingsid ? [behandlingKey(behandlingsid)] : []),
  ...soknader.flatMap((id) => (id ? soknadKey(id) : [])),
];

export function parseSoknadOrBehandlingKey(key: string): SoknadAndBehandlingIds {
  const [kindName, id] = key.split('-');
  return kindName === 'soknad' ? { soknadsid: Number(id) } : { behandlingsid: Number(id) };
}
