import { SITE_CSS } from '../../drawing/paints.ts';

export const STYLE: string = `
:root {
  color-scheme: light dark;
  --page: #f3f4f6; --card: #fff; --ink: #1c2128; --quiet: #57606a; --rule: #d5dae0; --link: #1757b8;
  --good: #14683a; --good-wash: #e3f4ea; --bad: #ab2018; --bad-wash: #fdeae8; --odd: #7a5200; --odd-wash: #fff3d1;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #11151a; --card: #1b2129; --ink: #e6e9ee; --quiet: #a3adb9; --rule: #38414c; --link: #86b6ff;
    --good: #79d9a0; --good-wash: #15301f; --bad: #ff9d94; --bad-wash: #3d1a18; --odd: #f0c862; --odd-wash: #372c0d;
    --site-floor: #161b21; --site-ink: #e6e9ee; --site-wall: #8893a1; --site-obstacle: #3b4450; --site-unknown: #262c34;
    --site-keepout: #ff8177; --site-limit: #d9ab3a; --site-restricted: #b790ec; --site-approval: #4fc4cb;
    --site-people: #a3c76a; --site-bay: #62cf92; --site-carton: #a57a3e; --site-robot: #5c9bff;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 20px 24px 40px; max-width: 1440px; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 28px; }
h2 { margin: 32px 0 10px; font-size: 20px; }
h3 { margin: 0 0 8px; font-size: 15px; }
a { color: var(--link); }
code, .seq { font: 13px ui-monospace, monospace; }
:focus-visible { outline: 3px solid var(--link); outline-offset: 2px; }
.quiet, small, footer, time { color: var(--quiet); }
p.quiet { margin: 0 0 8px; }
small { display: block; font-size: 13px; }
time, .number { font-variant-numeric: tabular-nums; white-space: nowrap; }
footer { margin-top: 32px; font-size: 13px; }
nav { display: flex; flex-wrap: wrap; gap: 6px 20px; margin-top: 16px; }
.card { min-width: 0; padding: 14px 16px; background: var(--card); border: 1px solid var(--rule); border-radius: 8px; }
.verdict { margin: 10px 0; padding: 12px 20px; border: 1px solid; border-left-width: 10px; border-radius: 8px; }
.verdict h2 { margin: 0; }
.verdict p, .verdict ul { margin: 4px 0 0; color: var(--ink); overflow-wrap: anywhere; }
.verdict.open { border-color: var(--odd); background: var(--odd-wash); }
.verdict.verified { color: var(--good); background: var(--good-wash); }
.verdict.failed { color: var(--bad); background: var(--bad-wash); }
.alert { margin: 10px 0; padding: 8px 12px; background: var(--odd-wash); border-left: 4px solid var(--odd); }
.body .alert { background: var(--bad-wash); border-color: var(--bad); }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 4px 16px; margin: 0 0 8px; }
dt { font-weight: 600; }
dt .quiet { font-weight: 400; font-size: 13px; }
dd { margin: 0; }
header dl.card { margin: 12px 0 0; }
ul { margin: 0; padding-left: 20px; }
.grid { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 480px), 1fr)); gap: 12px; margin-top: 12px; }
.grid.tiles { grid-template-columns: repeat(auto-fit, minmax(min(100%, 240px), 1fr)); }
.tiles b { display: block; font-size: 28px; }
.tiles h3 { margin: 0; color: var(--quiet); }
.card + h3, .card + .card.notes { margin-top: 12px; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 6px 14px 6px 0; text-align: left; vertical-align: top; }
th { color: var(--quiet); font-size: 13px; }
td { border-top: 1px solid var(--rule); max-width: 60vw; }
.number { text-align: right; }
.number + :not(.number) { padding-left: 10px; }
#tasks td:nth-child(3), #tasks td:nth-child(4) { min-width: 190px; }
.badge { display: inline-block; padding: 0 8px; border-radius: 10px; font-size: 13px; font-weight: 600; white-space: nowrap;
  color: var(--odd); background: var(--odd-wash); }
.badge.verified { color: var(--good); background: var(--good-wash); }
.badge.failed { color: var(--bad); background: var(--bad-wash); }
.badge.finding { color: var(--card); background: var(--bad); }
.agreement { display: inline-flex; align-items: center; gap: 8px; }
.gauge { width: 80px; height: 14px; fill: var(--ink); }
.gauge .axis { stroke: var(--quiet); }
.gauge .band { fill: var(--good); opacity: 0.25; }
.replay { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 12px; }
#now { contain: size; overflow-y: auto; font-size: 14px; }
#now .gauge { display: none; }
.map .site { display: block; width: 100%; max-height: 62vh; }
.map polyline, .map .objection, .person circle, #scan { vector-effect: non-scaling-stroke; }
.driven, .proposed { fill: none; stroke: var(--link); stroke-width: 2; stroke-linejoin: round; }
.proposed { stroke: var(--bad); stroke-dasharray: 6 4; }
.route { opacity: 0.5; }
.route.current { opacity: 1; }
.route.current * { stroke-width: 3.5; }
.objection { stroke: var(--bad); stroke-width: 3; }
.cross, .dots { color: var(--bad); }
.person circle { fill: var(--card); stroke: var(--ink); stroke-width: 2; }
.person path { fill: var(--ink); }
#scan { stroke: var(--bad); stroke-width: 2.5; stroke-linecap: round; }
.key { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 6px 0 0; color: var(--quiet); font-size: 13px; }
.key svg { width: 28px; height: 10px; }
#strip { display: block; width: calc(100% - 16px); margin: 8px 8px 0; overflow: visible; cursor: pointer; }
#scrub { width: 100%; margin: 0; accent-color: var(--link); }
#cursor { stroke: var(--ink); stroke-width: 2; }
.bar { fill: var(--odd); stroke: var(--odd); stroke-width: 0.5; }
.bar.verified { fill: var(--good); fill-opacity: 0.55; stroke: var(--card); }
.bar.failed, .flag { fill: var(--bad); stroke: var(--bad); font-size: 12px; }
.controls, #sift { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; margin: 6px 0; }
#sift { gap: 8px 20px; margin: 0 0 10px; }
button, input[type="search"] { padding: 5px 12px; font: inherit; font-size: 14px; color: inherit; background: var(--page);
  border: 1px solid var(--quiet); border-radius: 6px; }
button { cursor: pointer; }
button:disabled { opacity: 0.5; cursor: default; }
#play { min-width: 70px; }
.action { border-top: 1px solid var(--rule); }
.action summary { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 14px; padding: 6px 0; font-size: 14px; cursor: pointer; }
.action summary::before { content: "▸"; }
.action[open] summary::before { content: "▾"; }
.action .seq { min-width: 48px; }
.action .what { flex: 1 1 240px; min-width: 0; }
.action .body { padding: 4px 0 14px 22px; max-width: 900px; font-size: 14px; }
.chain { display: grid; grid-template-columns: repeat(5, minmax(0, 1fr)); gap: 20px; margin: 4px 0 14px; padding: 0; list-style: none; font-size: 14px; }
.chain li { position: relative; display: flex; flex-direction: column; padding: 8px 10px; border: 1px solid var(--rule); border-radius: 6px; }
.chain li + li::before { content: "→"; position: absolute; top: 8px; left: -18px; color: var(--quiet); }
.chain .broken { border: 2px solid var(--bad); background: var(--bad-wash); }
.chain .broken ~ li { border-style: dashed; }
.chain h4 { margin: 0; color: var(--quiet); font-size: 13px; }
.chain p { margin: 2px 0; font-weight: 600; }
.chain p::first-letter { text-transform: uppercase; }
.chain .why-broken { color: var(--bad); font-weight: 400; }
.chain .by { margin-top: auto; padding-top: 6px; color: var(--ink); font-style: italic; }
.rival { display: block; white-space: nowrap; }
.rival svg { width: 80px; height: 8px; fill: var(--link); }
.rival .track { fill: var(--rule); }
#beliefs td:first-child, #beliefs td:nth-child(2) { min-width: 60px; }
#beliefs td:nth-child(6) { min-width: 260px; }
.scroll + p.quiet { margin: 8px 0 0; }
.calibration { display: block; width: 100%; max-width: 340px; font-size: 11px; fill: var(--quiet); }
.calibration .rule { stroke: var(--rule); }
.calibration .ideal { stroke: var(--quiet); stroke-dasharray: 4 3; }
.calibration .stated { fill: var(--link); fill-opacity: 0.75; }
.calibration .corrected { fill: none; stroke: var(--odd); stroke-width: 1.5; }
@media (max-width: 1000px) {
  .chain { grid-template-columns: minmax(0, 1fr); }
  .chain li + li::before { content: "↓"; top: -21px; left: 14px; }
  body { padding: 12px; }
  .replay { grid-template-columns: minmax(0, 1fr); }
  #now { contain: none; }
}
@media print {
  body { background: #fff; }
  nav, .controls, #scrub, #sift, #now, .jump { display: none; }
  .replay { display: block; }
  .route { opacity: 1; }
}
${SITE_CSS}
`;
