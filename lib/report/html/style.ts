// How a page looks on a desk, on a phone, in the dark and on paper.

export const STYLE = `
:root { color-scheme: light dark; --ink: #1c2630; --soft: #566370; --paper: #fff; --panel: #f3f6f8; --rule: #dde3e8;
  --bar: #4a7fc1; --gain: #12704d; --loss: #b3261e; --warning: #fff4d6; --series-0: #c9500f; --series-1: #12805a; --series-2: #8450c4 }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e4e9ee; --soft: #a0acb8; --paper: #13181d; --panel: #1d252c; --rule: #313c46;
    --bar: #6499dc; --gain: #5fd0a0; --loss: #ff8f87; --warning: #3d3212; --series-0: #ff9d5c; --series-1: #5fd0a0; --series-2: #c29bf5 }
}
* { box-sizing: border-box; print-color-adjust: exact }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1000px; margin: 0 auto;
  padding: 32px min(28px, 4vw) 56px; overflow-wrap: anywhere; font-variant-numeric: tabular-nums }
h1 { font-size: clamp(20px, 5vw, 27px); line-height: 1.25; margin: 0 0 8px }
h2 { font-size: 19px; margin: 40px 0 10px } h3 { font-size: 15px; margin: 20px 0 6px }
p { margin: 8px 0 } small { display: block; font-weight: 400 }
.note, small, figcaption, th, dd { color: var(--soft); font-size: 13px }
.warning { background: var(--warning); padding: 8px 12px; border-radius: 6px }
.gain { color: var(--gain) } .loss { color: var(--loss) }

.command { display: flex; gap: 10px; align-items: start; justify-content: space-between; margin: 8px 0; padding: 7px 8px 7px 12px;
  background: var(--paper); border: 1px solid var(--rule); border-radius: 6px }
code { padding: 3px 0; font: 600 13.5px/1.5 ui-monospace, monospace; white-space: pre-wrap }
button { flex: none; font: inherit; font-size: 13px; padding: 3px 12px; color: inherit; background: var(--panel);
  border: 1px solid var(--rule); border-radius: 5px; cursor: pointer }

.steps, .bars { list-style: none; padding: 0; margin: 8px 0 }
.steps > li { background: var(--panel); border-left: 4px solid var(--rule); border-radius: 6px; padding: 12px 16px 8px; margin: 10px 0 }
.steps > li:first-child { border-color: var(--gain) }
.steps header { display: flex; flex-wrap: wrap; gap: 0 20px; justify-content: space-between; font-size: 16px }

.bars li { display: grid; grid-template-columns: minmax(0, 1fr) auto 40%; gap: 0 16px; align-items: center; padding: 5px 0;
  border-bottom: 1px solid var(--rule) }
.figures { display: flex; white-space: nowrap } .figures span { min-width: 3.4em; padding-left: 8px; text-align: right }
.figures span + span { color: var(--soft) }
.bars small { grid-column: 1 / -1 }
.meter { display: block; width: 84px; margin: 2px 0 0 auto } .meter i { display: block; height: 5px; margin-left: auto; border-radius: 2px; background: currentColor; opacity: .6 }
.track i { display: block; height: 12px; border-radius: 2px; background: var(--bar) }

table { border-collapse: collapse; width: 100%; font-size: 14px; margin: 8px 0 }
th, td { padding: 6px 0 6px 14px; text-align: right; vertical-align: top; border-bottom: 1px solid var(--rule) }
th { font-weight: 600; vertical-align: bottom; overflow-wrap: normal } td { white-space: nowrap }
th:first-child, td:first-child { padding-left: 0 }
.text, .elastic { text-align: left; white-space: normal } .text { overflow-wrap: break-word } td.text:first-child:not(:has(small)) { min-width: 10em }

dl { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: 6px 18px; margin: 10px 0 }
dt { font-weight: 600; font-size: 13px; overflow-wrap: break-word } dd { margin: 0 }

details { border-bottom: 1px solid var(--rule) } details[open] { padding-bottom: 16px }
summary { display: grid; grid-template-columns: 18px 1fr auto; padding: 8px 0; cursor: pointer; list-style: none }
summary::before { content: '▸'; color: var(--soft) } [open] > summary::before { content: '▾' }
summary > b { padding-left: 12px; white-space: nowrap } summary small { grid-column: 2 / -1 }
details > section { margin-left: 18px }

figure { margin: 14px 0 8px }
figure > svg { display: block; overflow: visible; width: calc(100% - 70px); height: 170px; margin: 0 6px 28px 64px }
.scatter > svg { height: 260px } svg text { fill: var(--soft); font-size: 12px }
.grid { stroke: var(--rule) } .even { stroke: var(--soft); stroke-dasharray: 5 4 } .area { fill: var(--bar); fill-opacity: .55 }
.series-0 { --series: var(--series-0) } .series-1 { --series: var(--series-1) } .series-2 { --series: var(--series-2) }
.mark { fill: var(--series); stroke: var(--paper) } .mark.series-1 { fill: none; stroke: var(--series); stroke-width: 2; r: 6px }
figcaption { display: flex; flex-wrap: wrap; gap: 0 16px }
.key::before { content: ''; display: inline-block; box-sizing: border-box; width: 9px; height: 9px; margin-right: 6px; border-radius: 50%; background: var(--series) }
.key.series-1::before { width: 11px; height: 11px; background: none; border: 2px solid var(--series) }

@media screen and (max-width: 760px) {
  body { padding-top: 20px } details > section { margin-left: 0 }
  .bars li { grid-template-columns: minmax(0, 1fr) auto; align-items: start } .track { grid-column: 1 / -1 } .track i { height: 6px; margin: 3px 0 }
  .meter, .meter i { margin-left: 0 }
  dl { display: block } dd { margin-bottom: 8px }
  /* A row becomes a card, so that a name and its figures are seen together. */
  thead { display: none } table, tbody { display: block }
  tr { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 4px 10px; padding: 10px 0; border-bottom: 1px solid var(--rule) }
  td { padding: 0; border: 0; text-align: left; white-space: normal }
  td:first-child, td.elastic { grid-column: 1 / -1 } td:first-child { font-weight: 600 }
  td[data-head]::before { content: attr(data-head); display: block; color: var(--soft); font-size: 12px; font-weight: 400; line-height: 1.25 }
  td[data-head]:has(small)::before { display: none }
}
@page { margin: 14mm }
@media print {
  body { font-size: 12px; padding: 0 } table, code { font-size: 11px } .note, small, figcaption, th, dt, dd { font-size: 10px }
  h2 { margin-top: 22px; font-size: 16px } h3, .steps header { font-size: 13px } th, td { padding: 4px 0 4px 8px } .bars li { padding: 3px 0 }
  button { display: none } h2, h3, summary { break-after: avoid } tr, li, figure, summary { break-inside: avoid }
}`;
