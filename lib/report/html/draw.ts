// Runs in the page, not in Node. It is bundled apart, so Chart.js is read only when a page is written.

import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterController,
  Tooltip,
  type ChartArea,
  type ChartConfiguration,
  type ChartType,
  type Plugin,
} from 'chart.js';
import type { ChartSpec, Point } from './chart-spec.ts';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineElement,
  LogarithmicScale,
  PointElement,
  ScatterController,
  Tooltip,
);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

const COLOURS = ['#1b7f5c', '#c2571a', '#3b6fb6', '#9aa5b1'];
const LABEL_HEIGHT = 13;
const LABEL_GAP = 8;

interface Box {
  left: number;
  right: number;
  y: number;
}

const overlap = (a: Box, b: Box): boolean =>
  Math.abs(a.y - b.y) < LABEL_HEIGHT && a.left < b.right && b.left < a.right;

/** The nearest free place for a name: beside its dot, or else higher or lower and a little further out. */
function placeFor(dot: Point, width: number, taken: readonly Box[], area: ChartArea): Box {
  const at = (left: number, rise: number): Box => ({ left, right: left + width, y: dot.y - rise });
  for (let step = 0; step < area.height; step += 2) {
    const gap = step === 0 ? LABEL_GAP : 2.5 * LABEL_GAP;
    const free = [step, -step]
      .flatMap((rise) => [at(dot.x + gap, rise), at(dot.x - gap - width, rise)])
      .filter(
        ({ left, right, y }) =>
          left >= area.left && right <= area.right && y >= area.top && y <= area.bottom - 6,
      )
      .find((box) => !taken.some((other) => overlap(box, other)));
    if (free) return free;
  }
  return at(dot.x + LABEL_GAP, 0);
}

/** Names each point, with a line to a name that had to move away. */
const pointLabels: Plugin<'scatter'> = {
  id: 'labels',
  afterDatasetsDraw(chart) {
    const { ctx, chartArea } = chart;
    const dots = chart.data.datasets
      .flatMap(({ data }, index) =>
        chart
          .getDatasetMeta(index)
          .data.map(({ x, y }, at) => ({ x, y, label: (data[at] as Point).label ?? '' })),
      )
      .sort((a, b) => b.y - a.y);
    const taken = dots.map(({ x, y }): Box => ({ left: x - 4, right: x + 4, y }));
    ctx.save();
    Object.assign(ctx, {
      fillStyle: '#1f2933',
      strokeStyle: COLOURS[3],
      lineWidth: 1,
      textBaseline: 'middle',
    });
    for (const dot of dots) {
      const box = placeFor(dot, ctx.measureText(dot.label).width, taken, chartArea);
      taken.push(box);
      ctx.fillText(dot.label, box.left, box.y);
      if (box.y === dot.y) continue;
      ctx.beginPath();
      ctx.moveTo(dot.x, dot.y);
      ctx.lineTo(box.left > dot.x ? box.left - 2 : box.right + 2, box.y);
      ctx.stroke();
    }
    ctx.restore();
  },
};

const powersOfTen = (value: string | number): string | null =>
  /^10*$/.test(String(value)) ? Number(value).toLocaleString('en-US') : null;

const axis = (text: string): { title: { display: true; text: string } } => ({
  title: { display: true, text },
});

function configurationOf(spec: ChartSpec): ChartConfiguration<'bar'> | ChartConfiguration<'scatter'> {
  if (spec.kind === 'bars') {
    return {
      type: 'bar',
      data: {
        labels: spec.bars.map(({ name }) => name),
        datasets: [{ data: spec.bars.map(({ value }) => value), backgroundColor: COLOURS[2] }],
      },
      options: { indexAxis: 'y', plugins: { legend: { display: false } }, scales: { x: axis(spec.xTitle) } },
    };
  }
  const scale = spec.logarithmic
    ? ({ type: 'logarithmic', min: 1, ticks: { callback: powersOfTen } } as const)
    : ({ type: 'linear', beginAtZero: true } as const);
  return {
    type: 'scatter',
    data: {
      datasets: spec.series.map(({ name, points, line = false }, index) => ({
        label: name,
        data: points,
        showLine: line,
        pointRadius: line ? 0 : 4,
        pointHitRadius: 6,
        borderWidth: line ? 1.5 : 0,
        borderColor: COLOURS[index],
        backgroundColor: COLOURS[index],
        clip: false,
      })),
    },
    options: {
      layout: { padding: 6 },
      scales: { x: { ...scale, ...axis(spec.xTitle) }, y: { ...scale, ...axis(spec.yTitle) } },
      plugins: {
        legend: { display: spec.series.length > 1, labels: { boxWidth: 10 } },
        tooltip: { callbacks: { title: (items) => items.map(({ raw }) => (raw as Point).label ?? '') } },
      },
    },
    plugins: spec.labelled ? [pointLabels] : [],
  };
}

const specs = JSON.parse(document.getElementById('charts')!.textContent) as ChartSpec[];
for (const [index, canvas] of [...document.querySelectorAll('canvas')].entries()) {
  new Chart<ChartType>(canvas, configurationOf(specs[index]!));
}
