/** A wire name such as `break_glass` as the start of a sentence. */
export const sentenceCase = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

const conjunction = new Intl.ListFormat("en-GB");

export const formatList = (items: readonly string[]) => conjunction.format(items);
