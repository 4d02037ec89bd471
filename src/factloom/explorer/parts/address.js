// Every view has an address, such as #/entity?iri=...

export function address(view, parameters = {}) {
  const query = queryString(parameters);
  return `#/${view === "overview" ? "" : view}${query && "?"}${query}`;
}

export const queryString = (parameters) =>
  String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)));

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "overview", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(view, parameters) {
  const wanted = address(view, parameters);
  if (wanted === location.hash) refresh();
  else location.hash = wanted;
}

export const refresh = () => dispatchEvent(new HashChangeEvent("hashchange"));
