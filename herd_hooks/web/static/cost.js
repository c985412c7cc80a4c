// Tokens, dollars and budgets. An unknown cost never shows as nothing spent.

import { h } from "./dom.js";
import { baseName, count, onHost } from "./parts.js";
import { state } from "./state.js";

const COUNTS = ["input", "output", "cache_read", "cache_write"];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
export const LIST_PRICES = "Costs are at list prices, which a subscriber does not pay.";

export const dollars = (amount) => (amount > 0 && amount < 0.005 ? "<$0.01" : Number(amount).toLocaleString("en", { style: "currency", currency: "USD" }));
const tokens = (usage) => `${COMPACT.format(COUNTS.reduce((sum, key) => sum + (usage[key] ?? 0), 0))} tokens`;

/** The cost, or else the tokens. */
export const briefCost = (usage) => usage && (usage.cost == null ? tokens(usage) : dollars(usage.cost));
export const fullCost = (usage) => (usage ? `${usage.cost == null ? "cost unknown" : dollars(usage.cost)}, ${tokens(usage)}` : "cost unknown");

/** The sum of the known costs, or null, and the words for what that leaves out. A usage may be a total itself. */
export function totalCost(usages, noun) {
  const known = usages.filter((usage) => usage?.cost != null);
  const missing = usages.reduce((sum, usage) => sum + (usage?.left_out ?? Number(usage?.cost == null)), 0);
  return {
    amount: known.length ? dollars(known.reduce((sum, usage) => sum + usage.cost, 0)) : null,
    caveat: known.length > 0 && missing > 0 && `without ${count(missing, noun)} of unknown cost`,
  };
}

export function budgets() {
  const meter = (budget) => {
    const share = budget.spent / budget.limit;
    return h(
      "li",
      { "data-tone": share >= 1 ? "error" : share >= 0.8 ? "waiting" : "working" },
      h("span", null, budget.project ? ["Budget of ", h("bdi", null, baseName(budget.project))] : "Budget", onHost(budget)),
      h("span", null, h("strong", null, dollars(budget.spent)), ` of ${dollars(budget.limit)}`),
      h("span.bar", { style: { width: `${Math.min(100, 100 * share)}%` } }),
    );
  };
  const all = state.status?.budgets ?? [];
  return all.length > 0 && h("ul.meters.budgets", null, all.map(meter));
}
