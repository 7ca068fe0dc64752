// The controls for a rule's parameters.
import { h, spaced } from "./dom";
import type { Action, KeptValue, Parameter, Value } from "./protocol";

/** What was entered in a form. A number may follow a kept value, by its path. */
export interface Entered {
  values: Record<string, Value>;
  follows: Record<string, string>;
}

let lastId = 0;

function first({ type, required, choices, minimum, maximum, default: usual, start }: Parameter): Value {
  if (!required) return usual;
  if (start !== null) return start;
  if (type === "bool") return false;
  return choices[0] ?? Math.min(Math.max(minimum ?? 1, 1), maximum ?? Number.POSITIVE_INFINITY);
}

export function valuesOf({ parameters }: Action, { values, follows }: Entered, kept: KeptValue[]) {
  const value = (one: Parameter) =>
    kept.find(({ path }) => path === follows[one.name])?.number ??
    (Object.hasOwn(values, one.name) ? (values[one.name] ?? null) : first(one));
  return Object.fromEntries(parameters.map((one) => [one.name, value(one)]));
}

export function stepper(name: string, middle: HTMLElement, step: (by: number) => void, key = name) {
  const button = (by: number, sign: string, verb: string) =>
    h(
      "button",
      { type: "button", "aria-label": `${verb} ${name}`, "data-key": verb + key, onclick: () => step(by) },
      sign,
    );
  return h("div", { class: "stepper" }, button(-1, "−", "Lower"), middle, button(1, "+", "Raise"));
}

export function controls(
  action: Action,
  entered: Entered,
  kept: KeptValue[],
  changed: () => void,
): HTMLElement[] {
  const values = valuesOf(action, entered, kept);
  return action.parameters.map((parameter) => {
    const { name, help, type, choices, required, minimum, maximum } = parameter;
    const id = `field-${++lastId}`;
    const value = values[name] ?? null;
    const key = `${action.name} ${name}`;
    const common = { id, "data-key": key, "aria-describedby": help && `${id}-help` };
    const set = (to: Value) => {
      entered.values[name] = to;
      changed();
    };
    // Two letters are initials, as in DC.
    const label = /^[a-z]{2}$/.test(name) ? name.toUpperCase() : spaced(name);
    const row = (...parts: (HTMLElement | false)[]) =>
      h(
        "div",
        { class: "field" },
        h("div", {}, h("label", { for: id }, label), help && h("small", { id: `${id}-help` }, help)),
        ...parts,
      );
    if (type === "bool") {
      const box = h("input", { ...common, type: "checkbox", checked: value === true });
      box.onchange = () => set(box.checked);
      return row(box);
    }
    if (choices.length) {
      const listed = required || parameter.default !== null ? choices : [null, ...choices];
      const items = listed.map((one) =>
        h("option", { selected: one === value }, spaced(`${one ?? "(none)"}`)),
      );
      const select = h("select", common, ...items);
      select.onchange = () => set(listed[select.selectedIndex] ?? null);
      return row(select);
    }
    if (type === "pool") {
      const dice = h("input", { ...common, type: "text", value, required, autocapitalize: "off" });
      dice.oninput = () => set(dice.value);
      return row(dice);
    }
    const input = h("input", {
      ...common,
      type: "number",
      value,
      min: minimum,
      max: maximum,
      required,
      placeholder: "–",
    });
    const numbers = kept.filter(({ number }) => number !== null);
    const source = h(
      "select",
      { class: "source", "aria-label": `Take ${spaced(name)} from`, "data-key": `${key} from` },
      h("option", { value: "" }, "or from…"),
      ...numbers.map(({ path }) => h("option", { selected: path === entered.follows[name] }, path)),
    );
    const typed = () => {
      source.value = entered.follows[name] = "";
      set(input.value === "" ? null : input.valueAsNumber);
    };
    input.oninput = typed;
    source.onchange = () => {
      entered.follows[name] = source.value;
      input.value = `${numbers.find(({ path }) => path === source.value)?.number ?? input.value}`;
      set(input.value === "" ? null : input.valueAsNumber);
    };
    const step = (by: number) => {
      input.stepUp(by);
      typed();
    };
    return row(stepper(spaced(name), input, step, key), numbers.length > 0 && source);
  });
}
