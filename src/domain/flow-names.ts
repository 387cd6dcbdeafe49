export const FLOW_NAMES = ['abonnent', 'arbeidsflyt'] as const;
export type FlowName = (typeof FLOW_NAMES)[number];

export type Clock = () => Date;
