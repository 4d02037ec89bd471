// Numbers, times and names as people read them.

export const number = (value) => value.toLocaleString("en");
export const noun = (amount, word) => (amount === 1 ? word : `${word.replace(/y$/, "ie")}s`);
export const count = (amount, word) => `${number(amount)} ${noun(amount, word)}`;
export const percent = (share) => `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;
export const moment = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
export const fileName = (source) => source.split("/").findLast(Boolean) ?? source;

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 60
    ? `${seconds.toFixed(1)} s`
    : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function shortened(text, most) {
  const characters = [...text.slice(0, most * 2 + 2)];
  return characters.length > most
    ? `${characters
        .slice(0, most - 1)
        .join("")
        .trimEnd()}…`
    : text;
}

export const placeOf = ({ page, location }) => [page && `page ${page}`, location].filter(Boolean).join(", ");
