// A list's filter in words.

/** For each of the filter's fields, what to say of its value. */
export type FilterFieldLabels<Filter> = Record<keyof Filter, (value: string) => string>;

export const createBooleanFilterLabeller = (yes: string, no: string) => (value: string) =>
  value === 'false' ? no : yes;

export const timeFilterLabel = (name: string) => (value: string) => `${name} ${value.replace('T', ' ')}`;

export const describeActiveFilters = (
  conditions: FilterFieldLabels<Record<string, string>>,
  filter: object,
): string =>
  Object.entries(filter)
    .map(([name, value]) => conditions[name]?.(String(value)) ?? name)
    .join(' · ');
