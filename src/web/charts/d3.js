// The build embeds Debian's D3 here. It is no module, and sets a global.
import "../vendor/d3.js";

/** D3, version 5. */
export const { d3 } = globalThis;
