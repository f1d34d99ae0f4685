// A figure as a PNG that stands alone, with its title and legend.
import { save } from "./download.js";

const SCALE = 2;
const MARGIN = 24;
const TITLE_HEIGHT = 36;
const LINE = 22;
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "opacity",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
];

// An SVG drawn as an image has no style sheet, so each node takes its paint along.
async function imageOf(chart) {
  const copy = chart.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  chart.querySelectorAll("*").forEach((node, index) => {
    const style = getComputedStyle(node);
    copies[index].removeAttribute("style");
    for (const name of PAINT) copies[index].setAttribute(name, style.getPropertyValue(name));
  });
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();
  return image;
}

function legendOf(panel, pen, width) {
  let x = 0;
  let y = LINE;
  return [...panel.querySelectorAll(".legend .dot")].map((dot) => {
    const label = dot.parentNode.textContent;
    const room = pen.measureText(label).width + 32;
    if (x && x + room > width) [x, y] = [0, y + LINE];
    x += room;
    return { label, color: getComputedStyle(dot).backgroundColor, x: x - room, y };
  });
}

/**
 * @param {HTMLElement} panel Holds an `svg.chart`, and perhaps a legend.
 * @param {string} title
 * @returns {Promise<void>}
 */
export async function saveImage(panel, title) {
  const chart = panel.querySelector("svg.chart");
  if (!chart) throw new Error("There is no figure to save yet.");
  const image = await imageOf(chart);
  const style = getComputedStyle(panel);
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const write = (text, x, y, font) => {
    Object.assign(pen, { fillStyle: style.color, font: `${font} ${style.fontFamily}` });
    pen.fillText(text, x, y);
  };
  pen.font = `12px ${style.fontFamily}`;
  const legend = legendOf(panel, pen, image.width);
  const bottom = TITLE_HEIGHT + image.height;
  canvas.width = SCALE * (image.width + 2 * MARGIN);
  canvas.height = SCALE * (bottom + Math.max(0, ...legend.map((entry) => entry.y)) + 2 * MARGIN);
  pen.fillStyle = style.backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(SCALE, 0, 0, SCALE, SCALE * MARGIN, SCALE * MARGIN);
  write(title, 0, 14, "600 16px");
  pen.drawImage(image, 0, TITLE_HEIGHT);
  for (const { label, color, x, y } of legend) {
    pen.fillStyle = color;
    pen.fillRect(x, bottom + y - 9, 10, 10);
    write(label, x + 15, bottom + y, "12px");
  }
  save(await new Promise((resolve) => canvas.toBlob(resolve)), `${title}.png`);
}
