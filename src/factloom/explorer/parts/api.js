// Calls to the server. The token travels in a header, so no other site can make a browser send it.

import { address, here, queryString } from "./address.js";

export const served = true;

export const get = async (name, parameters = {}) =>
  (await send(`api/${name}?${queryString(parameters)}`)).json();

export async function post(name, fields) {
  const headers = { "content-type": "application/json" };
  return (await send(`api/${name}`, { method: "POST", headers, body: JSON.stringify(fields) })).json();
}

/** Yield the data of each server-sent event. EventSource is no use here: it cannot send the token. */
export async function* events(name, signal) {
  const reader = (await send(`api/${name}`, { signal })).body
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const whole = (rest + read.value).split("\n\n");
    rest = whole.pop();
    for (const event of whole) yield JSON.parse(event.slice("data: ".length));
  }
}

export async function send(url, options = {}) {
  takeToken();
  const token = localStorage.getItem("token");
  const headers = { ...options.headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Is “factloom serve” still running?");
  });
  if (response.ok) return response;
  const said = await response
    .json()
    .catch(() => ({ error: "The server met a fault. Its terminal says more." }));
  throw Object.assign(new Error(said.error), { status: response.status });
}

/** Move a token out of the address, so that a copied link does not give it away. */
function takeToken() {
  const { view, parameters } = here();
  if (!parameters.token) return;
  localStorage.setItem("token", parameters.token.replace(/[^!-~]/g, ""));
  history.replaceState(null, "", address(view, { ...parameters, token: null }));
}
