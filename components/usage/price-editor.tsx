import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import * as v from "valibot";
import type { CustomPrice } from "../../lib/settings/settings";
import { readConfig } from "../../lib/store/core/meta";
import { normalizeModelName } from "../../lib/usage/model-names";
import { useAction } from "../../lib/view/action";
import { useLive } from "../../lib/view/live";
import { useTabState } from "../../lib/view/stored-state";
import { useSettings } from "../../lib/view/use-settings";
import { IconButton } from "../ui/buttons";
import { Form } from "../ui/fields";
import { Outcome } from "../ui/notice";
import "./prices.css";

const RATES = [
  ["input", "Input"],
  ["output", "Output"],
  ["cacheRead", "Cache read"],
  ["cacheWrite", "Cache write"],
] as const;

type Typed = Partial<Record<keyof CustomPrice, string | number>>;

const TypedSchema = v.record(v.string(), v.optional(v.union([v.string(), v.number()])));

/** A browser's number field would drop a decimal comma, and save 1,5 as 15. */
const RATE_PATTERN = String.raw`\s*\$?\d*[.,]?\d+\s*`;

const rateOf = (typed: Typed["input"] = ""): number | undefined =>
  typed === "" ? undefined : Number(String(typed).replace("$", "").replace(",", "."));

function PriceTable({
  prices,
  onEdit,
  onRemove,
}: {
  prices: CustomPrice[];
  onEdit: (price: CustomPrice) => void;
  onRemove: (price: CustomPrice) => void;
}): JSX.Element {
  return (
    <table class="ruled-table" aria-label="Your prices">
      <thead>
        <tr>
          <th>Model</th>
          {RATES.map(([key, label]) => (
            <th key={key} class="figure">
              {label}
            </th>
          ))}
          <td />
        </tr>
      </thead>
      <tbody>
        {prices.map((price) => (
          <tr key={price.model}>
            <th scope="row" class="break">
              {price.model}
            </th>
            {RATES.map(([key]) => (
              <td key={key} class="figure">
                ${price[key] ?? price.input}
              </td>
            ))}
            <td class="figure">
              <IconButton icon="edit" label={`Change the price of ${price.model}`} onClick={() => onEdit(price)} />
              <IconButton icon="trash" label={`Remove the price of ${price.model}`} onClick={() => onRemove(price)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** `unpriced` names the models that have no known price. They are offered, and the first is filled in. */
export function PriceEditor({ unpriced = [] }: { unpriced?: string[] }): JSX.Element {
  const [action, listId] = [useAction(), useId()];
  const [{ prices }, saveSettings] = useSettings(useLive(readConfig)?.settings);
  const [draftName] = useState(`price of ${unpriced[0] ?? "a model"}`);
  const [typed, setTyped] = useTabState<Typed>(draftName, TypedSchema, { model: unpriced[0] });
  const firstRate = useRef<HTMLInputElement>(null);
  const [savedModel, setSavedModel] = useState("");
  useEffect(() => void (unpriced.length > 0 && firstRate.current?.focus()), [savedModel]);
  const without = (model: string): CustomPrice[] =>
    prices.filter((price) => normalizeModelName(price.model) !== normalizeModelName(model));

  async function save(): Promise<void> {
    const [input = 0, output = 0, cacheRead, cacheWrite] = RATES.map(([key]) => rateOf(typed[key]));
    const model = String(typed.model ?? "");
    await saveSettings({ prices: [...without(model), { model, input, output, cacheRead, cacheWrite }] });
    setSavedModel(model);
    setTyped({ model: unpriced.find((other) => other !== model) });
  }
  const bind = (key: keyof Typed) => ({
    value: typed[key] ?? "",
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      setTyped({ ...typed, [key]: currentTarget.value }),
  });

  return (
    <div class="stack prices">
      <p class="dim">
        In dollars for a million tokens. Your price replaces the list price wherever the agent reports no cost, also in
        past sessions. An empty cache rate is the same as the input's.
      </p>
      {prices.length > 0 && (
        <PriceTable
          prices={prices}
          onEdit={setTyped}
          onRemove={({ model }) =>
            action.run(() => saveSettings({ prices: without(model) }).then(() => setSavedModel("")))
          }
        />
      )}
      <Form action={action} work={save}>
        <div class="price-fields">
          <label class="field">
            <span>Model</span>
            <input type="text" required list={listId} spellcheck={false} autocomplete="off" {...bind("model")} />
          </label>
          {RATES.map(([key, label], i) => (
            <label key={key} class="field">
              <span>{label}</span>
              <input
                ref={i === 0 ? firstRate : undefined}
                type="text"
                inputMode="decimal"
                pattern={RATE_PATTERN}
                title="A number, such as 1.25"
                required={i < 2}
                {...bind(key)}
              />
            </label>
          ))}
        </div>
        <datalist id={listId}>
          {unpriced.map((model) => (
            <option key={model} value={model} />
          ))}
        </datalist>
        <div class="row">
          <button type="submit" class="primary">
            Save price
          </button>
          <Outcome action={action} done={savedModel ? `Saved the price of ${savedModel}` : "Saved"} />
        </div>
      </Form>
    </div>
  );
}
