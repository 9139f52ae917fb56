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
  type ChartConfiguration,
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
const LABEL_HEIGHT = 12;

/** Names each point, moving a name up where it would cover another. */
const pointLabels: Plugin<'scatter'> = {
  id: 'labels',
  afterDatasetsDraw(chart) {
    const { ctx, chartArea } = chart;
    const placed: { left: number; right: number; y: number }[] = [];
    ctx.fillStyle = '#1f2933';
    for (const [index, { data }] of chart.data.datasets.entries()) {
      for (const [at, dot] of chart.getDatasetMeta(index).data.entries()) {
        const { label = '' } = data[at] as Point;
        const { width } = ctx.measureText(label);
        const left = dot.x + 8 + width > chartArea.right ? dot.x - 8 - width : dot.x + 8;
        const box = { left, right: left + width, y: dot.y };
        const covers = (other: typeof box): boolean =>
          Math.abs(other.y - box.y) < LABEL_HEIGHT && other.left < box.right && box.left < other.right;
        while (placed.some(covers)) box.y -= 2;
        placed.push(box);
        ctx.fillText(label, box.left, box.y + 3);
      }
    }
  },
};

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
    ? ({ type: 'logarithmic', min: 1, ticks: { maxTicksLimit: 6 } } as const)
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
  new Chart(canvas, configurationOf(specs[index]!));
}
