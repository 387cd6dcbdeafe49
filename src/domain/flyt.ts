export const FLYTER = ['abonnent', 'arbeidsflyt'] as const;
export type Flyt = (typeof FLYTER)[number];

export type Clock = () => Date;
