import { request, withQuery } from "./api.js";

/** One visit to one address: its path and query, the calls made for it, and a signal that it is over. */
export class View {
  /** @param {string} hash As in "#/models/4/map?colour=sentiment". */
  constructor(hash) {
    const [, route, query] = /^#?\/?([^?]*)\??(.*)$/.exec(hash);
    this.route = `#/${route}`;
    // Names and ids need no escaping, so parts are taken as they stand.
    this.parts = route.split("/");
    this.query = new URLSearchParams(query);
    this.title = "";
    this.calls = new Map();
    this.controller = new AbortController();
    this.signal = this.controller.signal;
  }

  close() {
    this.controller.abort();
  }

  /**
   * Writes a choice into the address, so that a shared link shows the same thing.
   * @param {Object<string, *>} changes Null or "" removes a key.
   */
  remember(changes) {
    if (this.signal.aborted) return;
    for (const name of Object.keys(changes)) this.query.delete(name);
    for (const [name, value] of new URLSearchParams(withQuery("", changes))) this.query.append(name, value);
    history.replaceState(null, "", this.route + (String(this.query) && `?${this.query}`));
  }

  /**
   * A choice from the address, if it is among those allowed, or else the first of them.
   * @param {string} name
   * @param {string[]} allowed
   * @returns {string}
   */
  choice(name, allowed) {
    return allowed.includes(this.query.get(name)) ? this.query.get(name) : allowed[0];
  }

  /**
   * Lists a call among those behind this view, in place of an earlier one to the same route.
   * @param {import("./curl.js").Call} call
   */
  note(call) {
    this.calls.set(`${call.method} ${call.url.split("?")[0].replace(/clusters\/\w+/, "")}`, call);
  }

  /**
   * @param {string} base
   * @param {Object<string, *>} [query]
   * @returns {Promise<object>}
   */
  async get(base, query) {
    const url = withQuery(base, query);
    this.note({ method: "GET", url });
    return (await request(url, { signal: this.signal })).json();
  }
}
