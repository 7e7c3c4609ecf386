// Elements and numbers. Text only ever enters the page as text nodes, so no name can become markup.

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const div = (className, ...children) => element("div", { className }, ...children);
const span = (className, ...children) => element("span", { className }, ...children);
const button = (text, onclick) => element("button", { type: "button", onclick }, text);

// Options are { name, kind }, and those of one kind stand together. `onpick` gets an option's position.
function picker(label, options, chosen, onpick) {
  const select = element("select", { ariaLabel: label, onchange: () => onpick(select.selectedIndex) });
  for (const { name, kind } of options) {
    if (kind && select.lastChild?.label !== kind) select.append(element("optgroup", { label: kind }));
    (kind ? select.lastChild : select).append(element("option", {}, name));
  }
  select.selectedIndex = chosen;
  return select;
}

const TOUCH = matchMedia("(any-pointer: coarse)").matches;

// `tools` maps names to what they do. `onpick` gets a name, and is called at once with the first choice.
function toolSwitch(tools, onpick) {
  const use = (name) => {
    onpick(name);
    for (const each of buttons) each.ariaPressed = String(each.textContent === name);
  };
  const buttons = Object.entries(tools).map(([name, title]) => Object.assign(button(name, () => use(name)), { title }));
  // Under a finger, a drag has to scroll the page until the reader asks for something else.
  use(TOUCH ? "Click" : "Box");
  return Object.assign(div("ea-tools", ...buttons), { role: "group", ariaLabel: "What a drag does" });
}

const range = (length) => Array.from({ length }, (_, position) => position);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const counted = (count, [one, many]) => `${whole(count)} ${count === 1 ? one : many}`;

function written(value, digits = 4) {
  if (!Number.isFinite(value)) return "";
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(digits));
  const extreme = size >= 1e12 || (size > 0 && size < 1e-4);
  return (extreme ? rounded.toExponential() : size >= 1000 ? whole(value) : String(rounded)).replace(/-/g, "−");
}

const withDecimals = (value, decimals) => Number(value.toFixed(decimals)).toFixed(decimals).replace("-", "−");

// The least and the greatest finite number in some arrays, with a margin as a share of their distance.
function extent(arrays, margin = 0.05) {
  let [low, high] = [Infinity, -Infinity];
  for (const array of arrays) {
    for (const value of array) {
      if (!Number.isFinite(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  if (low > high) return [-1, 1];
  const room = (high - low) * margin || Math.abs(low) || 1;
  return [low - room, high + room];
}
