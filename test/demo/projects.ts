// What the demo's made-up month was about: four projects, their tasks, and what memory learns from them.

import type { TaughtMemory } from "../rig/model.ts";

export interface Task {
  title: string;
  prompt: string;
  file: string;
  before: string;
  after: string;
  answer: string;
  /** The memory that extraction makes of it, as the scripted model gives it to the server. */
  learns?: TaughtMemory;
}

export interface Project {
  name: string;
  /** Its pages can be photographed. */
  hasPages?: boolean;
  test: string;
  passes: string;
  /** Outputs of failed commands that come back from session to session. `#` stands for a number that varies. */
  failures: [command: string, output: string][];
  files: string[];
  tasks: Task[];
  /** Each makes a short session that changes nothing, and has no title. */
  questions: [prompt: string, answer: string][];
}

const task = (
  title: string,
  prompt: string,
  [file, before, after]: [file: string, before: string, after: string],
  answer: string,
  learns?: Task["learns"],
): Task => ({ title, prompt, file, before, after, answer, learns });

const storefront: Project = {
  name: "storefront",
  hasPages: true,
  test: "pnpm vitest run",
  passes:
    " \x1b[32m✓\x1b[0m src/cart/totals.test.ts (14 tests)\n\n Test Files  \x1b[32m31 passed\x1b[0m (31)\n      Tests  \x1b[32m212 passed\x1b[0m (212)",
  failures: [
    [
      "pnpm dev",
      "> storefront@2.4.0 dev\n> vite\n\nerror when starting dev server:\nError: listen EADDRINUSE: address already in use :::5173\n    at Server.setupListenHandle (node:net:19#:16)",
    ],
    [
      "pnpm playwright test checkout",
      "Running 6 tests using 2 workers\n\n  \x1b[31m1) checkout.spec.ts:#:5 › pays with a saved card\x1b[0m\n\n    TimeoutError: locator.click: Timeout 30000ms exceeded.\n\n  1 failed\n  5 passed (#.2s)",
    ],
  ],
  files: ["src/app.tsx", "src/cart/store.ts", "src/cart/totals.test.ts", "src/api/client.ts", "vite.config.ts"],
  questions: [
    ["where do we decide if shipping is free?", "In `src/cart/store.ts`: from 60.00 after discounts."],
    [
      "Why is the cart empty after logging in?",
      "The guest cart is replaced instead of merged. That happens in `onLogin`.",
    ],
    ["Which pages still use the old button component?", "Three: order history, the size guide and the 404 page."],
    [
      "Review the diff on this branch before I open a PR",
      "Two things: the new hook never cancels its request, and one string is not translated.",
    ],
    ["what does the PAYMENTS_V2 flag do", "It switches checkout between the two payment APIs."],
    ["How big is the first load right now?", "203 kB of JavaScript, of which React is 61 kB."],
    ["Explain how the image CDN URLs are built", "`imageUrl()` adds the width and the format, and signs the path."],
  ],
  tasks: [
    task(
      "Cart total is off by a cent",
      "Three items at 19.99 with the 15% coupon show 50.98 in the cart and 50.97 at checkout. Find out which is right.",
      [
        "src/cart/totals.ts",
        "const discount = items.map((i) => round(i.price * rate));",
        "const discount = round(subtotal * rate);",
      ],
      "Checkout was right. The cart rounded **each line's** discount, and checkout rounds once:\n\n| | Discount | Total |\n| --- | --- | --- |\n| Per line | 8.99 | 50.98 |\n| Once | 9.00 | 50.97 |\n\nBoth now call `discountOf(subtotal)`, and a test covers the case.",
      { topic: "money", content: "- Round money once, on the subtotal, and never for each line" },
    ),
    task(
      "Product grid overflows on small phones",
      "The product grid scrolls sideways at 360 px. It should drop to one column.",
      [
        "src/catalog/grid.css",
        "grid-template-columns: repeat(2, 190px);",
        "grid-template-columns: repeat(auto-fill, minmax(min(190px, 100%), 1fr));",
      ],
      "The columns had a fixed width. They now fill the row, and fall to one below 396 px.",
    ),
    task(
      "Move checkout to the new payments API",
      "Move checkout from /v1/charges to /v2/payment-intents. Keep the old path behind a flag until Friday.",
      [
        "src/checkout/pay.ts",
        'await api.post("/v1/charges", order);',
        'const intent = await api.post("/v2/payment-intents", order);\nawait confirm(intent);',
      ],
      "Checkout now creates a payment intent and confirms it.\n\n- `PAYMENTS_V2=0` goes back to the old path\n- A declined card keeps the cart\n- 3-D Secure opens in the same tab",
      {
        category: "service",
        name: "payments",
        content:
          "# Payments API\n\nThe storefront pays through `/v2/payment-intents`. `PAYMENTS_V2=0` restores `/v1/charges`.",
      },
    ),
    task(
      "Lazy-load the reviews widget",
      "Lighthouse says the product page ships 310 kB of unused JS. Most of it looks like reviews.",
      [
        "src/product/page.tsx",
        'import { Reviews } from "../reviews";',
        'const Reviews = lazy(() => import("../reviews"));',
      ],
      "The first load is down from 498 kB to 203 kB. Reviews load when they scroll into view.",
    ),
    task(
      "Keyboard trap in the size picker",
      "A customer can't tab out of the size picker. Use pnpm here, by the way, never npm.",
      ["src/product/size-picker.tsx", "event.preventDefault();", 'if (event.key !== "Tab") event.preventDefault();'],
      "The handler swallowed every key, including Tab. The arrow keys still move between sizes.",
      { topic: "package-manager", content: "- Uses pnpm in the storefront, never npm" },
    ),
    task(
      "Japanese addresses fail validation",
      "この住所が通りません: 〒150-0002 東京都渋谷区渋谷2丁目21-1. Postcodes with the 〒 mark get rejected.",
      [
        "src/checkout/address.ts",
        "const postcode = input.trim();",
        'const postcode = input.normalize("NFKC").replace("〒", "").trim();',
      ],
      "The mark and full-width digits are now removed before the postcode is checked.",
    ),
    task(
      "Dark mode for the order history",
      "Order history still has a white table in dark mode.",
      ["src/orders/history.css", "background: #fff;", "background: var(--surface);"],
      "It had three fixed colours. All now come from the theme.",
    ),
    task(
      "Debounce the search box",
      "Search fires a request on every key. Wait until typing pauses, and cancel stale requests.",
      [
        "src/search/use-search.ts",
        "useEffect(() => void search(text), [text]);",
        "useEffect(() => {\n  const stale = new AbortController();\n  const timer = setTimeout(search, 200, text, stale.signal);\n  return () => (clearTimeout(timer), stale.abort());\n}, [text]);",
      ],
      "Typing “running shoes” now makes one request instead of thirteen.",
    ),
    task(
      "Upgrade to Vite 8",
      "Upgrade Vite to 8 and fix whatever breaks. Small commits please, one for each fix.",
      [
        "vite.config.ts",
        "rollupOptions: { output: { manualChunks } },",
        "rolldownOptions: { output: { advancedChunks } },",
      ],
      "Upgraded in three commits. The build takes 4 s instead of 19 s.",
      { topic: "commits", content: "- Prefers small commits, one for each fix" },
    ),
    task(
      "Out-of-stock badge shows for preorders",
      "Preorder items say “Out of stock”. They should show the ship date.",
      [
        "src/product/badge.tsx",
        "if (stock === 0) return <OutOfStock />;",
        "if (shipsOn) return <Preorder date={shipsOn} />;\nif (stock === 0) return <OutOfStock />;",
      ],
      "Preorders now say “Ships 14 February”.",
    ),
  ],
};

const billing: Project = {
  name: "billing-service",
  test: "uv run pytest -q",
  passes: "........................................ [100%]\n\x1b[32m148 passed\x1b[0m in 6.41s",
  failures: [
    [
      "uv run pytest -q tests/db",
      'E   psycopg.OperationalError: connection failed: connection to server at "127.0.0.1", port 5432 failed: Connection refused\n\n\x1b[31m# errors\x1b[0m in 0.#s',
    ],
    [
      "python scripts/backfill.py --dry-run",
      "Traceback (most recent call last):\n  File \"scripts/backfill.py\", line #, in <module>\n    import stripe\nModuleNotFoundError: No module named 'stripe'",
    ],
  ],
  files: ["billing/models.py", "billing/api.py", "tests/conftest.py", "tests/test_invoices.py", "pyproject.toml"],
  questions: [
    ["How are refunds booked in the ledger?", "As a second, negative entry. Entries are never changed."],
    ["List every job that sends email", "Five: invoices, receipts, reminders, card expiry and the monthly statement."],
    ["Is it safe to drop the legacy_plan column?", "Not yet. The monthly statement still reads it."],
    [
      "why does test_invoices take 40 seconds",
      "Its fixture creates 5,000 invoices for each test. Once for the module would do.",
    ],
    ["Summarise last week's migrations", "One index and two nullable columns. None locks a table."],
    ["What happens when a card expires mid-period?", "Nothing until renewal, which fails and starts the reminders."],
  ],
  tasks: [
    task(
      "Invoices sent twice after a retry",
      "Two customers got the same invoice twice on Monday. I think the worker retried after a timeout.",
      ["billing/send.py", "mailer.send(invoice)", 'mailer.send(invoice, idempotency_key=f"invoice-{invoice.id}")'],
      'You were right: the mail was sent, the reply timed out, and the job ran again.\n\n```python\nmailer.send(invoice, idempotency_key=f"invoice-{invoice.id}")\n```\n\nThe provider now drops the second one.',
      { topic: "retries", content: "- Every job that can be retried needs an idempotency key" },
    ),
    task(
      "Prorate plan changes by the day",
      "When someone upgrades mid-month we charge the full month. Prorate by day.",
      ["billing/plans.py", "return new.price", "return (new.price - old.price) * days_left // days_in_period"],
      "An upgrade on day 21 of 30 now costs a third of the difference. Downgrades become credit.",
    ),
    task(
      "Slow query on the overdue report",
      "The overdue report takes 40 s in production. Tests need `docker compose up db` first.",
      [
        "migrations/0042_overdue_index.py",
        "",
        'op.create_index("ix_overdue", "invoices", ["due_on"], postgresql_where="paid_at IS NULL")',
      ],
      "It scanned all 2.1 million invoices. With a partial index it takes 80 ms.",
      {
        category: "project",
        name: "billing-service",
        content: "# Billing service\n\nIts database tests need `docker compose up db`. Run Python through `uv run`.",
      },
    ),
    task(
      "VAT for customers in Northern Ireland",
      "XI VAT numbers are rejected. They should be treated as EU for goods and as UK for services.",
      ["billing/tax.py", "if country in EU:", 'if country in EU or (country == "XI" and line.is_goods):'],
      "`XI` numbers are accepted, and each line is taxed by its kind.",
    ),
    task(
      "Verify webhook signatures",
      "We accept any POST on /webhooks. Verify the signature, and reject events older than five minutes.",
      [
        "billing/webhooks.py",
        "event = json.loads(body)",
        "event = stripe.Webhook.construct_event(body, signature, SECRET, tolerance=300)",
      ],
      "Unsigned and replayed events now get a 400. The secret comes from the environment.",
    ),
    task(
      "Renewals skip 31-day months",
      "Subscriptions that began on the 31st didn't renew in November. Always store times in UTC while you're there.",
      ["billing/renew.py", "due = start.replace(month=start.month + n)", "due = start + relativedelta(months=n)"],
      "`replace` raised on 31 November, and the job swallowed the error. They now renew on the month's last day.",
      { topic: "time-zones", content: "- Stores every time in UTC, and converts only for display" },
    ),
    task(
      "Export the ledger as Parquet",
      "Finance wants the monthly ledger as Parquet instead of CSV.",
      ["billing/export.py", "frame.write_csv(path)", 'frame.write_parquet(path, compression="zstd")'],
      "November is 11 MB instead of 140 MB, and amounts stay exact decimals.",
    ),
    task(
      "Dunning emails ignore the grace period",
      "Enterprise accounts have 30 days of grace, but get the first reminder on day 3.",
      ["billing/dunning.py", "first = due + timedelta(days=3)", "first = due + account.grace + timedelta(days=3)"],
      "Reminders now start after each account's grace period.",
    ),
  ],
};

const infra: Project = {
  name: "infra",
  test: "terraform validate",
  passes: "\x1b[32mSuccess!\x1b[0m The configuration is valid.",
  failures: [
    [
      "terraform plan",
      "╷\n│ \x1b[31mError:\x1b[0m Error acquiring the state lock\n│\n│ Lock Info:\n│   ID: 7c1f#e-4b2a\n╵",
    ],
    ["kubectl -n staging get pods", "error: You must be logged in to the server (Unauthorized)"],
  ],
  files: ["main.tf", "envs/staging.tfvars", "modules/cluster/main.tf", ".github/workflows/deploy.yml"],
  questions: [
    ["Which buckets are public?", "Only `shop-assets`, and only through the CDN."],
    ["What would it cost to run staging on spot instances?", "About 70% less for the nodes, or some $190 a month."],
    [
      "Draft a runbook for restoring the database",
      "1. Stop the workers\n2. Restore the snapshot to a new instance\n3. Switch the DNS record",
    ],
    ["who can deploy to production", "Anyone who can merge to `main`, since the workflow has no approval step."],
  ],
  tasks: [
    task(
      "Alert before the disk fills",
      "The database disk hit 98% last night with no alert. Never run terraform apply yourself, only plan.",
      ["modules/db/alarms.tf", "threshold = 99", "threshold = 80"],
      "The alarm was set at 99%. The plan lowers it to 80% and changes nothing else. It is yours to apply.",
      { topic: "terraform", content: "- Never run `terraform apply`. Show the plan and stop" },
    ),
    task(
      "Cache Docker layers in CI",
      "Every CI run rebuilds the image from scratch, which takes 11 minutes.",
      [".github/workflows/deploy.yml", "push: true", "push: true\ncache-from: type=gha\ncache-to: type=gha,mode=max"],
      "A run with no dependency changes should now take about two minutes.",
    ),
    task(
      "Rotate the staging certificates",
      "Staging's certificate expires on the 19th. Why didn't it renew?",
      ["k8s/issuer.yaml", "class: nginx", "ingressClassName: traefik"],
      "The challenge still went to nginx, which we removed in October. It now goes through Traefik.",
      {
        category: "environment",
        name: "staging",
        content:
          "# Staging cluster\n\nIngress is Traefik. Log in with `aws sso login --profile staging` before `kubectl`.",
      },
    ),
    task(
      "Cut the NAT gateway bill",
      "NAT is our third largest cost. What goes through it?",
      [
        "modules/network/endpoints.tf",
        "",
        'resource "aws_vpc_endpoint" "s3" {\n  service_name = "com.amazonaws.eu-west-1.s3"\n}',
      ],
      "Nine tenths of it is image pulls from S3. A gateway endpoint carries those for free.",
    ),
    task(
      "Pin provider versions",
      "Plans differ between my laptop and CI. Pin the providers.",
      ["main.tf", 'version = ">= 5"', 'version = "~> 6.21"'],
      "Pinned, and the lock file now has hashes for macOS and Linux.",
    ),
  ],
};

const notes: Project = {
  name: "trailnotes",
  test: "cargo test",
  passes: "test result: \x1b[32mok\x1b[0m. 57 passed; 0 failed; finished in 0.38s",
  failures: [
    [
      "cargo build",
      "   Compiling trailnotes v0.6.0\n\x1b[31merror[E0502]\x1b[0m: cannot borrow `track` as mutable because it is also borrowed as immutable\n  --> src/track.rs:#:9\n\nerror: could not compile `trailnotes` due to 1 previous error",
    ],
  ],
  files: ["src/main.rs", "src/track.rs", "src/gpx.rs", "Cargo.toml"],
  questions: [
    [
      "What's the difference between &str and String here?",
      "`String` owns the text, and `&str` borrows it. This function only reads, so `&str` is enough.",
    ],
    [
      "How would I publish this to crates.io?",
      "Add a licence and a description to `Cargo.toml`, then run `cargo publish --dry-run`.",
    ],
    [
      "Is there a crate for drawing elevation profiles in a terminal?",
      "`textplots` draws line charts with Braille characters, and has one dependency.",
    ],
  ],
  tasks: [
    task(
      "Elevation gain is twice too high",
      "My flat canal walk shows 400 m of climbing. I'm new to Rust, so explain the borrow errors as you go.",
      [
        "src/track.rs",
        "gain += (b.ele - a.ele).max(0.0);",
        "if b.ele - base > 3.0 {\n    gain += b.ele - base;\n    base = b.ele;\n}",
      ],
      "Every metre of GPS noise counted as a climb. With a 3 m threshold the walk shows 12 m.",
      { topic: "rust", content: "- Is new to Rust, and wants borrow errors explained" },
    ),
    task(
      "Read FIT files",
      "Add support for the FIT files that my watch writes.",
      ["src/import.rs", '"gpx" => gpx::read(path),', '"gpx" => gpx::read(path),\n"fit" => fit::read(path),'],
      "`trailnotes add walk.fit` works, with heart rate.",
    ),
    task(
      "Panic on an empty track",
      "It panics with index out of bounds on a GPX file with no points.",
      ["src/gpx.rs", "let first = points[0];", "let first = points.first().ok_or(Error::EmptyTrack)?;"],
      "It now says “walk.gpx has no track points”, and goes on with the other files.",
    ),
    task(
      "Shell completions",
      "Generate completions for fish and zsh.",
      ["build.rs", "", 'for shell in [Fish, Zsh] {\n    generate_to(shell, &mut cli(), "trailnotes", &out)?;\n}'],
      "Both are written at build time, and the README says where to put them.",
    ),
  ],
};

export const PROJECTS = [storefront, billing, infra, notes];

/** What the user says later in a session, and the agent's answer. */
export const FOLLOW_UPS: [prompt: string, answer: string][] = [
  ["Add a test that would have caught this.", "Added. It fails on the old code and passes now."],
  [
    "Is the same mistake anywhere else?",
    "In one more place, which I changed in the same way. The other three uses are safe.",
  ],
  ["hm, that's more code than I wanted. simpler?", "Yes. I removed the helper, and it is now four lines."],
  ["The linter is unhappy in CI", "It was an unused import that my change left behind."],
  ["Rename that so it says what it does", "Renamed, with its two callers."],
  ["What happens if this runs twice at once?", "Nothing bad: the second run finds the work done and returns."],
  ["ok now update the changelog", "Added a line under “Unreleased”."],
];
