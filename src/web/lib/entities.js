// Only an entity ever reaches the parser, so no text can become markup.
const ENTITY = /&(?:amp;)*(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});/gi;
const known = new Map();

function characterOf(name) {
  const entity = `&${name};`;
  // In an attribute, "&copyright;" is not taken for "©right;".
  // eslint-disable-next-line no-restricted-globals
  const read = () => new DOMParser().parseFromString(`<body title="${entity}">`, "text/html").body.title;
  if (!known.has(name)) known.set(name, read());
  return known.get(name);
}

/**
 * @param {string} text A document's, in which a platform may have escaped characters once or more.
 * @returns {string} With "&amp;" as "&", and so on.
 */
export function decodeEntities(text) {
  return text.replace(ENTITY, (_, name) => characterOf(name));
}
