// Words that a developer may use for each other, one group a line. The list is model-written, without sight of any
// test data. An entry of two words is recognised in a query, and looked for as one word.

export const SYNONYM_LIST = `
2fa, mfa, two factor, multi factor, otp, totp
400, bad request, invalid request
401, unauthorized, unauthorised, unauthenticated
403, forbidden, access denied, permission denied, eacces
404, not found, dead link, broken link
429, rate limit, throttle, too many
500, server error, internal error
502, bad gateway, upstream error
503, service unavailable
504, gateway timeout
a11y, accessibility, screen reader, aria
accent, diacritic, umlaut, non ascii
account, profile
admin, administrator, superuser
allow, permit, grant
allowlist, whitelist, safelist
analysis, analyses, analyze, analyse
app, application, program
artifact, artefact
asc, ascending, increasing
async, asynchronous, non blocking
attacker, hacker, intruder
attr, attribute, property, prop
audio, sound
auth, authentication, authn, authenticate
authz, authorization, permission, access control, privilege, rbac
autocomplete, typeahead, autosuggest, suggestion
avatar, profile picture, profile photo
avg, average
backend, back end, server side
backup, back up, snapshot, dump
bad, worse, worst
ban, block, suspend, lock out
batch, bulk, chunk
battery drain, power consumption, energy usage
begin, began, begun
behavior, behaviour
benchmark, load test, stress test
big, bigger, biggest, large, larger, largest
big, large, huge, oversized, bloated, massive
bind, bound
biometric, fingerprint, face id, touch id
blurry, fuzzy, pixelated, low resolution
boilerplate, template, scaffold
booking, reservation, appointment
bool, boolean
bot, crawler, scraper, spider
bottleneck, hotspot, hot path
break, broke, broken
btn, button
bug, defect, issue, problem, fault, glitch
build, built
build, compile, bundle, transpile
buy, bought
cache, memoize, memoise
calculate, compute, calculation
cancel, abort, interrupt
canceled, cancelled, cancellation
cart, basket, shopping bag
case insensitive, ignore case, case fold
catalog, catalogue
catch, caught
cdn, edge cache, edge network
cent, penny, pence, minor unit
center, centre
cert, certificate
changelog, release notes, change log
char, character, letter
chart, graph, plot, diagram, visualization
chat, conversation, thread
cheap, cheaper, cheapest
check, verify, validate, confirm
checkbox, tickbox, toggle
child, children
choose, chose, chosen
choose, select, pick
ci, continuous integration, build pipeline
circular, cyclic, cycle, loop
cleanup, clean up, tidy, prune
cli, command line, terminal, shell, console
click, tap, press
clock skew, clock drift, time drift
close, dismiss
col, column, field
collapse, fold, minimize
color, colour
compare, comparison, diff, difference
compress, zip, gzip, deflate
computer, machine, laptop, pc, desktop
concurrent, parallel, simultaneous, same time, concurrency
config, configuration, settings, preferences, cfg, conf
conn, connection
container, docker, pod
convert, transform, cast, coerce
copy, clone, duplicate
corrupt, corruption, damaged, mangled
cors, cross origin
cpu, processor
crash, panic, segfault, abort, die, force close
crashloop, crash loop, crashloopbackoff, restart loop
create, add, insert
creds, credential, secret, api key
cron, cronjob, crontab, scheduled job, scheduled task, scheduler
csrf, xsrf, request forgery
css, stylesheet, style
ctx, context
customize, customise
daily, nightly, every day, every night
dark mode, dark theme, night mode
db, database, datastore
debug, troubleshoot, diagnose, investigate
decompress, unzip, unpack, extract
dedupe, dedup, deduplicate, remove duplicate
delay, late, lag, behind
delete, remove, erase, wipe, purge, destroy
delimiter, separator
denylist, blacklist, blocklist
dep, dependency, package, library, lib
deploy, deployment, release, ship, publish, rollout, roll out
deprecated, obsolete, legacy
desc, descending, decreasing
deterministic, reproducible, repeatable
dev, developer, programmer, engineer
dev, development
dict, dictionary, map, hashmap, hash table
die, died, dying, dead
dir, directory, folder
disable, turn off, switch off, deactivate
disconnect, connection lost, connection reset, econnreset, dropped connection
discount, coupon, promo, voucher, promotion
disk full, no space, enospc
disk, drive, storage, volume
dlq, dead letter
dns, name resolution, nameserver, domain lookup
doc, documentation, readme, manual, guide
document, doc, file
draw, drew, drawn
drift, diverge, desync, unsynced
drop, discard, throw away, lose
dropdown, drop down, select box, picker, combobox
dst, daylight saving, summer time, clock change
duplicate, dupe, dup, twice, double, repeated
duration, elapsed, time taken
e2e, integration test, browser test
early, earlier, earliest
edit, modify, change, alter, update
email, e-mail, mail, smtp
emoji, emoticon, smiley
employee, staff, personnel
empty, blank
enable, turn on, switch on, activate
encoding, charset, character set, codepage
encrypt, encryption, cipher
endpoint, route, api
env, environment
epoch, unix time
err, error, exception
etl, data pipeline, ingestion
exceed, go over, surpass
exhaust, deplete, run out, use up
expensive, costly, pricey
expire, lapse, run out
fail, failure, error, break
fall, fell, fallen
fast, faster, fastest, quicker
fast, quick, rapid, speedy, snappy
favorite, favourite, bookmark
fd, file descriptor, file handle
feature flag, feature toggle, kill switch
fencepost, boundary error
fetch, retrieve, load, download
find, found
finish, complete, done
fix, repair, resolve, patch, solve, hotfix
fixture, test data, seed data, sample data
fk, foreign key
flaky, flakey, flake, intermittent, sporadic, unreliable, nondeterministic
flicker, flash, blink
float, floating point, decimal
fn, func, function, method
font, typeface, typography
forget, forgot, forgotten
freeze, froze, frozen
fs, filesystem, file system
garbled, mojibake, gibberish, weird character, strange character
gb, gigabyte, gib
gc, garbage collection, garbage collector
golang, go language
gpu, graphics card, video card
gray, grey
greyed out, grayed out, disabled, unclickable
grow, grew, grown, growth
grow, increase, balloon, swell, climb
guest, anonymous, visitor
hacked, compromised, breach
hang, freeze, stuck, unresponsive, stall, deadlock, lock up
hang, hung
hash, checksum, digest, fingerprint
healthcheck, health check, liveness, readiness, heartbeat
hide, hid, hidden
hide, hidden, invisible, conceal
high, higher, highest
hmr, hot reload, live reload
hold, held
homepage, home page, landing page, front page
html, markup
i18n, internationalization, l10n, localization, translation
icon, glyph, symbol
id, identifier, uuid, guid
idempotent, idempotency, exactly once
idx, index, indices
image, img, picture, photo, pic
infinite loop, endless loop, loop forever, busy loop
infinite, endless, forever, indefinitely, unbounded
infra, infrastructure
init, initialize, initialise, bootstrap
input, field, textbox, text box
install, setup, set up
int, integer, whole number
invalid, malformed, ill formed
invalidate, evict, purge, cache bust, clear cache
inventory, stock
invoice, bill, receipt
ios, iphone, ipad
job, task, background job
js, javascript, ecmascript
jwt, bearer token, access token, auth token
k8s, kubernetes, kube
keep, kept
lang, language, locale
layout shift, jump, cls, reflow
lb, load balancer, elb, alb
leak, expose, disclose, reveal
leak, memory leak, memory growth
leap year, leap day, february 29
license, licence
limit, cap, quota, threshold, allowance
lint, linter, static analysis
list, array
llm, language model, ai
location, gps, geolocation, coordinates
lock, mutex, semaphore
login, log in, sign in, signin, logon, authenticate
logout, log out, sign out, signout, kicked out
long, longer, longest
lose, lost, loss
low, lower, lowest
mac, macos, osx, macbook
matrix, matrices
max, maximum, upper limit, ceiling
mb, megabyte, mib
md, markdown
merge, combine, join, concatenate, consolidate
migration, schema change
min, minimum, lower limit
misaligned, off center, crooked, alignment
mismatch, discrepancy, inconsistent, disagree, differ
missing, absent, gone, disappear, vanish, lost
ml, machine learning
mock, stub, fake, test double
modal, dialog, popup, pop up, dialogue
money, currency, funds, cash
mongo, mongodb
monitor, observability, telemetry, instrumentation
mouse, mice
move, relocate, migrate, transfer
mq, message queue, broker, message bus
ms, millisecond, millis
msg, message
nav, navigation, navbar, menu
network, internet, connectivity, wifi
new, newer, newest, latest, recent
newline, line break, line ending, crlf, eol
noisy, verbose, chatty, spammy
normalize, normalise
notify, notification, alert, push notification
npe, null pointer, nullpointerexception, nil pointer, null reference
null, nil, undefined, none
num, number, numeric
offline, no internet, no connection, airplane mode
old, older, oldest
oom, memory, ram, heap
optimize, optimise, speed up, accelerate, tune
order, purchase, buy, checkout
org, organization, organisation, tenant, company
orphan, dangling, leftover
os, operating system
outage, downtime, incident, unavailable, go down
overflow, spill, stick out
overlap, cover, obscure, overlay
overload, saturate, overwhelm, swamp
override, overrode, overridden
overwrite, clobber, stomp, lost update
overwrite, overwrote, overwritten
padding, margin, spacing, gap
pagination, paginate, paging, next page
param, parameter, arg, argument
parse, deserialize, unmarshal, decode
partial, incomplete, unfinished
password, passwd, pwd, passphrase, passcode
pause, suspend
pay, paid
payment, pay, charge, billing
perf, performance, speed
periodic, recurring, repeating
person, people
pg, postgres, postgresql, psql
phone, mobile, smartphone, handset, cellphone
pii, personal data, personal information
pk, primary key
pkg, package
plugin, extension, addon, add on
pr, pull request, merge request, mr
price, cost, fee, pricing
prod, production, live site
product, item, sku
proxy, reverse proxy, gateway
py, python
qa, quality assurance, tester
quote, quotation mark, apostrophe
race, race condition, data race, timing issue
readonly, read only, immutable
rebuild, rebuilt
redact, mask, scrub, anonymize, censor
redirect, forward, reroute
refactor, restructure, reorganize, rework, rewrite
refresh, reload
refund, reimburse, money back
regex, regexp, regular expression
reject, refuse, deny, decline
replace, swap, substitute
replica, follower, standby, secondary
repo, repository, codebase
reproduce, repro, replicate
req, request
required, mandatory, compulsory
res, resp, response, reply
restart, reboot, relaunch
restore, recover, bring back, undelete
resume, continue, unpause
retry, try again, reattempt, backoff
reverse, backwards, invert, flip
revert, undo, rollback, roll back, back out
rewrite, rewrote, rewritten
round, precision, decimal place
row, record, entry
rtl, bidi, bidirectional text
run, execute, invoke
run, ran
sanitize, sanitise, escape
save, store, persist
screen, page, view
screenshot, screen capture, screengrab
scroll, swipe
search, find, lookup, look up, query
sell, sold
send, deliver, dispatch, transmit
send, sent
serialize, serialise, marshal, stringify, encode
server, host, node, machine
sha, commit hash, commit id, revision
shard, partition
shipping, shipment, delivery
short, shorter, shortest
shortcut, hotkey, keybinding, key binding
show, display, render, appear
show, shown
shrink, reduce, decrease, lower, slim down
shrink, shrank, shrunk
shuffled, jumbled, unsorted, misordered, wrong order, mixed up
sidebar, side panel, drawer
signup, sign up, register, registration, create account
skip, omit, leave out, exclude
sleep, slept
slow, slower, slowest
slow, sluggish, lag, laggy, latency, take forever
small, smaller, smallest
small, tiny, little
sms, text message
sometimes, occasionally, randomly, intermittently
sort, order, arrange, rank
spam, junk
spec, specification, requirement
spend, spent
spike, surge, burst, peak
spinner, loader, loading indicator, progress bar
split, separate, divide, break up
spoof, forge, impersonate
spreadsheet, excel, xlsx, csv, sheet
sse, event stream
sso, single signon, saml, oidc
ssr, server rendering, prerender
stack overflow, infinite recursion, recursion limit
stack trace, stacktrace, traceback, backtrace, call stack
staging, preprod, pre production, uat
stale, outdated, old, outmoded
start, launch, boot, startup, spin up
stats, statistics, metrics, analytics
steal, stole, stolen
sticky, pinned, fixed position
stop, halt, terminate, kill, shutdown, shut down
str, string, text
stretch, distort, squash, squish, aspect ratio
stutter, jank, janky, choppy, jerky, dropped frame
subscribe, opt in
subscription, plan, membership, tier
summarize, summarise, summary
surname, last name, family name
swallow, suppress, silence, ignore
sync, synchronize, synchronise
tag, label, category
tax, vat, gst
thread, goroutine, coroutine, worker
throw, threw, thrown
thumbnail, thumb, preview
thundering herd, stampede, dogpile
timeout, time out, deadline exceeded, etimedout
timestamp, datetime, date
timezone, time zone, tz, utc offset
title, heading, headline, header
tls, ssl, https
tmp, temp, temporary
toast, snackbar, banner
tooltip, hover text, hint
total, sum, amount
transparent, opacity, translucent, see through
truncate, cut off, clip, chop, shorten, ellipsis
ts, typescript
ttl, expiry, expiration, lifetime
tx, txn, transaction
typo, misspelling, spelling mistake
ui, user interface, gui, frontend, front end
uncaught, unhandled
unreachable, connection refused, econnrefused, cannot connect
unsubscribe, opt out
unused, dead code, unreferenced
upgrade, update, bump
uppercase, upper case, capital, caps, capitalize
url, link, uri, web address, hyperlink
user, customer, client, member
utc, gmt, zulu
utf8, utf-8, unicode
util, utility, helper
ux, user experience, usability
var, variable
vcs, version control, source control, git
vendor, supplier, seller, merchant
venv, virtualenv, virtual environment
video, clip, movie, recording
vm, virtual machine, instance
vulnerability, vuln, cve, security hole, security flaw, exploit
wait, sleep, delay
wake, woke, woken
webhook, callback, hook
website, site, web app
white screen, blank page, blank screen
whitespace, white space, space
wide, wider, widest, width
workaround, work around, hack, stopgap
write, wrote, written
wrong, incorrect, inaccurate, erroneous
ws, websocket, web socket
xss, script injection
yml, yaml
z-index, stacking order, layering
zip code, postcode, postal code
zoom, pinch, magnify
`;
