// @ts-check
"use strict";

/**
 * @typedef {Record<string, number>} Counts  cases by state
 * @typedef {{run: string, began: boolean}} Since
 * @typedef {{id: string, verdict: string, outcome?: string, pass?: string, check?: string,
 *     call?: string, signal?: string, message?: string, backtrace?: string, reason?: string,
 *     link?: string, note?: string, again?: string, since?: Since, avoid?: string, traits?: string,
 *     failures?: Failure[]}} Failure
 * @typedef {{cases: (Failure & {outcome: string})[], more: string[], notRun: number,
 *     extent: string}} Group
 * @typedef {Failure & {owner: string, part?: string, headline: string, phase: string,
 *     nature: string, frames: string, bytes: number, cases: number, tests: string, cause: string}} Finding
 * @typedef {{name: string, reason: string, avoid: ?string, link: ?string, whose: ?string,
 *     outcome: string, outcomes: string[], cases: number, presumed: boolean}} Bug
 * @typedef {{name: string, severity: string, symptom: string, details: string}} Warning
 * @typedef {{warnings: Warning[], whose_failure_reason?: string, transport: string, title: string, version: string, state: string, problem?: string,
 *     current: boolean, headline: string, checked: string, np: number, placement?: string, command?: string,
 *     library_path?: string, valgrind?: string, windows: Record<string, {path: string}>,
 *     areas: Record<string, Counts>, groups: Group[], findings: Finding[], bugs: Bug[], causes: number,
 *     trials: Record<string, {passed: number, failed: number}>, run: Run}} Stack
 * @typedef {{started: string, host: string, suite: string, level: string, command: string,
 *     environment?: string, incomplete: ?string, stacks: Stack[]}} Run
 * @typedef {Node | string | false | null | undefined} Child
 */

/** Worst first. The sign says what the colour says. @type {Record<string, string>} */
const SIGNS = {new: "✖", "same-leak": "↳", known: "▲", flaky: "≈", advisory: "i", fixed: "↑", pass: "✔", "not-run": "–", skip: "–"};

/** What the labels of the page mean. @type {Record<string, string>} */
const MEANINGS = {
    new: "no known bug explains it, so it fails the run",
    "same-leak": "a new leak that is counted in another test",
    known: "a bug that is on record; if it is “presumed”, then only for other releases",
    flaky: "a known bug of the library that shows only in some runs",
    advisory: "it breaks no promise of the standard, and fails no run",
    fixed: "it passed, although a known bug should make it fail",
    "not-run": "left out, because similar cases stand for it",
};
/** By a finding's "nature". @type {Record<string, string>} */
const GROWTH = {"one-time": "allocated only once", grows: "grows with use"};
/** By a window's "path". @type {Record<string, string>} */
const PATHS = {proved: "proved to use this transport", bypassed: "bypassed this transport", unproved: "no evidence of which transport"};

/**
 * Strings become text nodes, so nothing that a program printed can turn into markup.
 * @param {string} spec  a tag, with classes after dots
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function make(spec, ...children) {
    const [tag, ...classes] = spec.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    for (const child of children)
        if (child)
            element.append(child);
    return element;
}

/** @type {(number: number) => string} */
const commas = number => number.toLocaleString("en-US");
/** @type {(number: number, noun: string) => string} */
const amount = (number, noun) => `${commas(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @type {(started: string) => string} */
const night = started => (started || "?").replace("T", " ").slice(0, 16);
/** @type {(stack: Stack) => string} */
const stackName = stack => `${stack.title} ${stack.version}, ${stack.transport}`;
/** @type {(id: string) => string} */
const areaOf = id => id.split("/")[0];
/** @type {(state: string, text: string) => HTMLElement} */
const tag = (state, text) => make(`span.tag.${state}`, `${SIGNS[state]} ${text}`);

/**
 * The body is built when it is first opened.
 * @param {Child[]} summary
 * @param {() => Child[]} body
 * @param {boolean} open
 * @returns {HTMLElement}
 */
function fold(summary, body, open = false) {
    const details = make("details", make("summary", ...summary));
    const fill = () => details.append(make("div", ...body()));
    details.toggleAttribute("open", open);
    if (open)
        fill();
    else
        details.addEventListener("toggle", fill, {once: true});
    return details;
}

/** @type {(url: string) => HTMLElement} */
function link(url) {
    const element = make(/^https?:\/\//.test(url) ? "a" : "span", url);
    if (element.tagName === "A")
        element.setAttribute("href", url);
    return element;
}

/** @type {(since?: Since) => string} */
function sinceText(since) {
    if (!since || runs.length < 2)
        return "";
    return since.began ? `began ${night(since.run)}` : `since ${night(since.run)} or before`;
}

/** All of a case's failures but the worst, which the case itself describes.
 * @type {(failure: Failure) => Failure[]} */
function otherFailures(failure) {
    const all = failure.failures || [];
    const keys = /** @type {const} */ (["outcome", "verdict", "pass", "check", "call", "signal"]);
    const worst = all.find(each => keys.every(key => each[key] === failure[key]));
    return all.filter(each => each !== worst);
}

/** @type {(failure: Failure) => Child[]} */
function failureBody(failure) {
    return [
        failure.message && make("p", failure.message),
        ...otherFailures(failure).map(each => make("p", tag(each.verdict, `${each.verdict} ${each.outcome}`), each.message)),
        failure.backtrace && make("pre", failure.backtrace),
        failure.reason && make("p", make("b", `${failure.note || "Reason"}: `), failure.reason),
        failure.avoid && make("p", make("b", "Workaround: "), failure.avoid),
        failure.traits && make("p.faint", failure.traits),
        failure.link && make("p", link(failure.link)),
        failure.again && make("pre", failure.again),
    ];
}

/** @type {(stack: Stack, group: Group, open: boolean, area?: string) => ?HTMLElement} */
function groupView(stack, group, open, area) {
    const cases = group.cases.filter(each => !area || areaOf(each.id) === area);
    const more = group.more.filter(id => !area || areaOf(id) === area);
    if (cases.length === 0)
        return null;
    const [first, ...others] = cases;
    const count = cases.length + more.length;
    const notes = [stackName(stack), amount(count, "case"), sinceText(first.since)];
    const rest = () => [
        ...others.map(each => fold([make("code", each.id), " ", make("span.faint", sinceText(each.since))], () => failureBody(each))),
        more.length > 0 && make("pre", more.join("\n")),
    ];
    return fold(
        [tag(first.verdict, `${first.verdict} ${first.outcome}`), make("code", first.id), " ", make("span.faint", notes.filter(Boolean).join(" · "))],
        () => [
            ...failureBody(first),
            count > 1 && fold([`${commas(count - 1)} more${area ? "" : `, ${group.extent}`}`], rest),
            group.notRun > 0 && make("p.faint", `${amount(group.notRun, "case")} of this group not run, because the cases above stand for them`),
        ], open);
}

/** @type {(stack: Stack, finding: Finding, open: boolean, more?: Child) => HTMLElement} */
function findingView(stack, finding, open, more) {
    const owner = finding.part ? `${finding.owner} (${finding.part})` : finding.owner;
    const notes = [stackName(stack), finding.phase, GROWTH[finding.nature], sinceText(finding.since)];
    return fold(
        [tag(finding.verdict, finding.verdict), `${owner}: ${finding.headline} `, make("span.faint", notes.filter(Boolean).join(" · "))],
        () => [make("p", "In ", make("code", finding.id), finding.cases > 1 && ` and ${amount(finding.cases - 1, "other case")}`),
               ...failureBody({...finding, message: ""}), more], open);
}

/**
 * @type {(stack: Stack) => Finding[][]}
 */
function newFindingsByCause(stack) {
    /** @type {Map<string, Finding[]>} */
    const causes = new Map();
    for (const finding of stack.findings.filter(each => each.verdict === "new"))
        causes.set(finding.cause, [...causes.get(finding.cause) || [], finding]);
    return [...causes.values()];
}

/** @type {(stack: Stack, findings: Finding[], open: boolean) => HTMLElement} */
function causeView(stack, [first, ...others], open) {
    const rest = () => others.map(each => findingView(stack, each, false));
    return findingView(stack, first, open, others.length > 0 && fold([`${commas(others.length)} more of ${first.owner}`], rest));
}

/** @type {(counts: Counts) => [string, string]} */
function worstOf(counts) {
    const state = Object.keys(SIGNS).find(key => counts[key]) || "skip";
    return [state, `${SIGNS[state]} ${commas(counts[state] || 0)} ${state}`];
}

/** @type {(stack: Stack, area: string) => void} */
function showCell(stack, area) {
    const counts = Object.entries(stack.areas[area]).map(([state, count]) => `${commas(count)} ${state}`);
    const form = make("form", make("button", "Close"));
    const dialog = /** @type {HTMLDialogElement} */ (make("dialog", form, make("h2", `${area} on ${stackName(stack)}`), make("p.faint", counts.join(", "))));
    form.setAttribute("method", "dialog");
    dialog.setAttribute("aria-label", area);
    for (const group of stack.groups)
        dialog.append(groupView(stack, group, true, area) || "");
    for (const finding of stack.findings)
        if (finding.tests.split(" ").includes(area))
            dialog.append(findingView(stack, finding, finding.verdict === "new"));
    dialog.addEventListener("close", () => dialog.remove());
    document.body.append(dialog);
    dialog.showModal();
}

/** @type {(stack: Stack, area: string) => HTMLElement} */
function cell(stack, area) {
    if (!Object.hasOwn(stack.areas, area))
        return make("td.faint", "not tested here");
    const [state, text] = worstOf(stack.areas[area]);
    const button = make("button", text);
    button.setAttribute("aria-label", `${area}, ${stackName(stack)}: ${text}`);
    button.addEventListener("click", () => showCell(stack, area));
    return make(`td.cell.${state}`, button);
}

/** @type {(event: KeyboardEvent) => void} */
function moveByArrow(event) {
    /** @type {Record<string, number[]>} */
    const steps = {ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0]};
    const from = /** @type {HTMLElement} */ (event.target).closest("td");
    const row = from?.closest("tr");
    if (!from || !row || !steps[event.key])
        return;
    const [down, right] = steps[event.key];
    row.closest("table")?.rows[row.rowIndex + down]?.cells[from.cellIndex + right]?.querySelector("button")?.focus();
    event.preventDefault();
}

/** @type {(heads: Child[][], rows: HTMLElement[]) => HTMLElement} */
function table(heads, rows) {
    return make("div.scroll", make("table", make("thead", make("tr", ...heads.map(head => make("th", ...head)))), make("tbody", ...rows)));
}

/** @type {(stack: Stack) => Child[]} */
const columnHead = stack => [`${stack.title} ${stack.version}`, make("br"), stack.transport];

/** @type {(stacks: Stack[]) => HTMLElement} */
function matrix(stacks) {
    const areas = [...new Set(stacks.flatMap(stack => Object.keys(stack.areas)))].sort();
    const view = table([["Test"], ...stacks.map(columnHead)], areas.map(area => make("tr", make("th", area), ...stacks.map(stack => cell(stack, area)))));
    view.addEventListener("keydown", moveByArrow);
    return view;
}

/** @type {(stacks: Stack[]) => Child[]} */
function legend(stacks) {
    const shown = Object.entries(MEANINGS).filter(([state]) => stacks.some(stack => totals(stack)[state]));
    return shown.map(([state, meaning]) => make("p.faint", tag(state, state), meaning));
}

/** @type {(stack: Stack, name: string) => HTMLElement} */
function bugCell(stack, name) {
    const bug = stack.bugs.find(each => each.name === name);
    if (bug)
        return make("td.known", `${SIGNS.known} ${bug.outcomes.join(", ")}`, bug.cases > 0 && ` ${commas(bug.cases)}`, bug.presumed && " (presumed)");
    if (!Object.hasOwn(stack.trials, name))
        return make("td.faint", "not tested here");
    const {passed, failed} = stack.trials[name];
    if (failed)
        return make("td", passed > 0 && `${commas(passed)} pass, `, `${commas(failed)} fail otherwise`);
    return make("td.pass", `${SIGNS.pass} ${commas(passed)} pass`);
}

/** @type {(bug: Bug) => HTMLElement} */
function bugView(bug) {
    return fold([tag("known", bug.outcome), make("code", bug.name), " ", bug.reason], () => [
        make("p", make("b", "Workaround: "), bug.avoid || "none is known"),
        bug.whose && make("p", make("b", "Whose: "), bug.whose),
        bug.link && make("p", link(bug.link)),
    ]);
}

/**
 * Silent wrong data first.
 * @param {Stack[]} stacks
 * @returns {Bug[]}
 */
function distinctBugs(stacks) {
    const all = stacks.flatMap(stack => stack.bugs).sort((a, b) => Number(b.outcome === "wrong") - Number(a.outcome === "wrong"));
    return all.filter((bug, index) => all.findIndex(other => other.name === bug.name) === index);
}

/** @type {(stacks: Stack[], bugs: Bug[]) => Child[]} */
function knownBugs(stacks, bugs) {
    const rows = bugs.map(bug => make("tr", make("th", bug.name),
        ...stacks.map(stack => bugCell(stack, bug.name))));
    return [make("h2", "Known bugs by release and transport"),
            make("p.faint", "The numbers count cases. Where a bug did not show, the cell tells what became of the cases that show it elsewhere."),
            table([["Bug"], ...stacks.map(columnHead)], rows),
            make("h2", "What each known bug does"), ...bugs.map(bugView)];
}

/** @type {(stacks: Stack[]) => Child[]} */
function leaksByOwner(stacks) {
    const all = stacks.flatMap(stack => stack.findings.map(finding => ({stack, finding})));
    return [...new Set(all.map(each => each.finding.owner))].sort().map(owner => {
        const own = all.filter(each => each.finding.owner === owner);
        const worst = Object.keys(SIGNS).find(state => own.some(each => each.finding.verdict === state)) || "known";
        const bytes = Math.max(...stacks.map(stack => own.reduce((sum, each) => sum + (each.stack === stack ? each.finding.bytes : 0), 0)));
        return fold([tag(worst, worst), `${owner}: ${amount(own.length, "finding")}, up to ${amount(bytes, "byte")} a rank`],
                    () => own.map(each => findingView(each.stack, each.finding, false)));
    });
}

/** @type {(stack: Stack) => Counts} */
function totals(stack) {
    /** @type {Counts} */
    const sum = {};
    for (const counts of Object.values(stack.areas))
        for (const [state, count] of Object.entries(counts))
            sum[state] = (sum[state] || 0) + count;
    return sum;
}

/** @returns {HTMLElement} */
function historyTable() {
    /** @type {(stack: Stack) => string} */
    const lineOf = stack => `${stack.title}, ${stack.transport}`;
    const lines = [...new Set(runs.flatMap(run => run.stacks.filter(stack => stack.state !== "absent").map(lineOf)))];
    return table([["Run"], ...lines.map(line => [line])], [...runs].reverse().map(run => make("tr",
        make("th", night(run.started), run.incomplete && " (incomplete)"),
        ...lines.map(line => {
            const stack = run.stacks.find(each => lineOf(each) === line);
            if (!stack || stack.state !== "usable")
                return make("td", stack?.state);
            const fresh = stack.causes;
            return make(fresh ? "td.new" : "td.pass", fresh ? `${SIGNS.new} ${commas(fresh)} new ` : `${SIGNS.pass} none new `, make("span.faint", stack.version));
        }))));
}

/** @type {(stack: Stack) => HTMLElement} */
function stackView(stack) {
    const windows = Object.entries(stack.windows).map(([flavour, window]) => `${flavour}: ${PATHS[window.path]}`);
    const facts = [["Windows", windows.join("; ")], ["Ranks", stack.placement], ["Library", stack.library_path], ["Valgrind", stack.valgrind],
                   ["Launcher", stack.command], ["Run", `${stack.run.command}, on ${stack.run.host} at ${night(stack.run.started)} UTC`],
                   ["Environment", stack.run.environment]];
    return fold([`${stack.transport}: ${stack.state === "usable" ? `${stack.headline}; ${stack.checked}` : `${stack.state}, ${stack.problem}`}`],
                () => facts.map(([name, value]) => value && make("p", make("b", `${name}: `), make("code", value))));
}

/** @type {(stack: Stack, warning: Warning) => HTMLElement} */
function warningView(stack, warning) {
    const loud = warning.severity === "warning";
    return fold([tag(loud ? "known" : "advisory", warning.severity), make("code", warning.name), ` ${warning.symptom} `, make("span.faint", stackName(stack))],
                () => [warning.details && make("pre", warning.details)], loud);
}

/** @returns {Child[]} */
function page() {
    const newest = runs[runs.length - 1];
    const stacks = [...runs].reverse().flatMap(run => run.stacks.filter(stack => stack.current));
    const usable = stacks.filter(stack => stack.state === "usable");
    const groups = usable.flatMap(stack => stack.groups.filter(group => group.cases[0].verdict === "new").map(group => ({stack, group})));
    const findings = usable.flatMap(stack => newFindingsByCause(stack).map(cause => ({stack, cause})));
    const problems = [
        ...new Set(stacks.map(stack => stack.run.incomplete && `Incomplete: ${stack.run.incomplete}`)),
        ...stacks.map(stack => stack.problem && stack.state !== "absent" && `${stackName(stack)}: ${stack.problem}`),
        usable.length === 0 && "Nothing was tested.",
    ].filter(Boolean);
    const bugs = distinctBugs(usable);
    /** @type {(outcome: string) => number} */
    const bugsWith = outcome => new Set(usable.flatMap(stack => stack.bugs.filter(bug => bug.outcomes.includes(outcome)).map(bug => bug.name))).size;
    const harms = [["silent wrong data", bugsWith("wrong")], ["crashes", bugsWith("crash")], ["hangs", bugsWith("hang")]];
    // The smoke level leaves out the cases that are known to hang, so "from none" would mislead.
    if (newest.level === "smoke" && !bugsWith("hang"))
        harms.pop();
    const causes = groups.length + findings.length;
    const cases = usable.reduce((sum, stack) => sum + Object.values(totals(stack)).reduce((a, b) => a + b, 0), 0);
    const warnings = usable.flatMap(stack => stack.warnings.map(warning => ({stack, warning})));
    const warned = new Set(warnings.filter(each => each.warning.severity === "warning").map(each => each.warning.name)).size;
    const verdict = causes ? `${SIGNS.new} ${amount(causes, "new failure")}` : problems.length ? `${SIGNS.new} Not a whole run`
        : warned ? `${SIGNS.known} ${amount(warned, "warning")}` : `${SIGNS.pass} Nothing new`;

    document.title = `${verdict} – rmacheck`;
    groups.sort((a, b) => (b.group.cases[0].since?.run || "").localeCompare(a.group.cases[0].since?.run || ""));
    return [
        make(causes || problems.length || warned ? "h1.failed" : "h1", verdict),
        make("p.faint", `${amount(cases, "case")} · ${newest.host} · ${night(newest.started)} UTC · ${newest.level} level · rmacheck ${newest.suite}`),
        bugs.length > 0 && make(harms.some(([, count]) => count) ? "p.problem" : "p",
            `${amount(bugs.length, "known bug")}; ${harms.map(([harm, count]) => `${harm} from ${count || "none"}`).join(", ")}.`),
        ...problems.map(problem => make("p.problem", problem)),
        ...usable.map(stack => stack.whose_failure_reason && make("p.problem", `${stackName(stack)}: ${stack.whose_failure_reason}`)),
        warnings.length > 0 && make("h2", "Warnings and notes"), ...warnings.map(each => warningView(each.stack, each.warning)),
        causes > 0 && make("h2", "New failures"),
        ...groups.map((each, index) => groupView(each.stack, each.group, index < 2)),
        ...findings.map((each, index) => causeView(each.stack, each.cause, groups.length + index < 2)),
        ...bugs.length > 0 ? knownBugs(usable, bugs) : [],
        make("h2", "Tests by library and transport"), ...legend(usable), matrix(usable),
        runs.length > 1 && make("h2", "History"), runs.length > 1 && historyTable(),
        usable.some(stack => stack.findings.length) && make("h2", "Leaks by owner"), ...leaksByOwner(usable),
        make("h2", "Libraries and transports"), ...stacks.map(stackView),
    ];
}

/** Oldest first. @type {Run[]} */
const runs = JSON.parse(document.getElementById("data")?.textContent || "[]");
for (const run of runs)
    for (const stack of run.stacks)
        stack.run = run;
document.getElementById("report")?.replaceChildren(make("div", ...page()));
