import { addressOf, OFFLINE } from "../lib/api.js";
import { h } from "../lib/dom.js";

/** D3, version 5, once `loadD3` has finished. */
export let d3;

/**
 * D3 is three times the size of all the rest, so only a view that draws fetches it.
 * @returns {Promise<void>}
 */
export async function loadD3() {
  if (d3) return;
  await new Promise((onload, fail) => {
    const onerror = () => fail(new Error(OFFLINE));
    document.head.append(h("script", { src: addressOf("/assets/vendor/d3.js"), onload, onerror }));
  });
  d3 = Reflect.get(window, "d3");
}
