// Draws a dashboard with Grafana's components. The server's grid and panel plugins are stood in for.
import * as data from "@grafana/data";
import * as ui from "@grafana/ui";
import { TableNG } from "@grafana/ui/unstable";
import { createRoot } from "react-dom/client";
import { faultsIn } from "./faults.js";
import { framesOf, numbersOf } from "./frames.js";

const MARGIN = 16;
const GAP = 8;
const ROW = 30 + GAP;
const SCROLL_BAR = 15;

function Table({ panel: { options, fieldConfig }, frames, size }) {
  if (frames.length > 1) throw new Error("The queries did not merge into one table.");
  const { noValue } = fieldConfig.defaults;
  return <TableNG {...size} {...options} data={frames[0]} noHeader={!options.showHeader} noValue={noValue} />;
}

function Chart({ panel, frames, size }) {
  const [from, to] = panel.span.map((seconds) => data.dateTime(1000 * seconds));
  let fields;
  if (panel.type === "trend") {
    const [first] = frames[0].fields;
    if (frames.length > 1 || first.type !== "number" || !data.isLikelyAscendingVector(first.values)) {
      throw new Error("A trend needs one frame that starts with rising numbers.");
    }
    fields = { x: (field) => field === first, y: (field) => field.type === "number" };
  }
  const timeRange = { from, to, raw: { from, to } };
  return <ui.TimeSeries {...size} {...{ frames, fields, timeRange }} timeZone="utc" legend={panel.options.legend} />;
}

function Numbers({ panel, frames, size, theme }) {
  const { options } = panel;
  const isBars = panel.type === "bargauge";
  const One = isBars ? ui.BarGauge : ui.BigValue;
  const ofBars = ({ field, view, colIndex }) => ({
    field,
    display: view?.getFieldDisplayProcessor(colIndex),
    valueDisplayMode: options.valueMode,
  });
  const { minVizHeight, maxVizHeight } = options;
  return (
    <ui.VizRepeater
      {...size}
      {...(isBars ? { itemSpacing: 10, minVizHeight, maxVizHeight } : { itemSpacing: 3, autoGrid: true })}
      orientation={options.orientation}
      getValues={() => numbersOf(panel, frames, theme)}
      getAlignmentFactors={data.getDisplayValueAlignmentFactors}
      renderValue={({ value, ...place }) => (
        <One {...options} {...place} {...(isBars && ofBars(value))} value={value.display} theme={theme} />
      )}
    />
  );
}

const KINDS = { table: Table, timeseries: Chart, trend: Chart, stat: Numbers, bargauge: Numbers };

const hasValues = (frames) =>
  frames.some(({ fields }) => fields.some(({ type, values }) => type !== "time" && values.some((one) => one != null)));

function Body(props) {
  const { panel, frames, size, theme } = props;
  if (panel.type === "text") {
    const __html = data.renderTextPanelMarkdown(panel.options.content);
    return <div className="markdown-html" style={{ ...size, overflow: "auto" }} dangerouslySetInnerHTML={{ __html }} />;
  }
  const Kind = KINDS[panel.type];
  if (hasValues(frames) || Kind === Numbers) return <Kind {...props} />;
  const style = { ...size, display: "grid", placeItems: "center", textAlign: "center", color: theme.colors.text.secondary };
  return <div style={{ ...style, fontSize: theme.typography.size.lg }}>{panel.fieldConfig.defaults.noValue ?? "No data"}</div>;
}

function Panel(props) {
  const { id, title, description, gridPos: at } = props.panel;
  const column = (innerWidth - SCROLL_BAR - 2 * MARGIN + GAP) / 24;
  return (
    <div id={`panel-${id}`} style={{ position: "absolute", left: MARGIN + at.x * column, top: MARGIN + at.y * ROW }}>
      <ui.PanelChrome {...{ title, description }} width={at.w * column - GAP} height={at.h * ROW - GAP}>
        {(width, height) => <Body {...props} size={{ width, height }} />}
      </ui.PanelChrome>
    </div>
  );
}

const elementOf = (panel) => document.getElementById(`panel-${panel.id}`);
const faultsOf = (panel, frames) => faultsIn(elementOf(panel), panel, panel.type !== "text" && !hasValues(frames));

function contentOf(panel, frames, theme) {
  const isEmpty = !hasValues(frames);
  const fields = frames.map((frame) =>
    frame.fields.map(({ state, type, values, display }) => ({
      name: state.displayName,
      type,
      values,
      texts: panel.type === "table" ? values.map((one) => data.formattedValueToString(display(one))) : [],
    })),
  );
  const numbers = KINDS[panel.type] === Numbers && !isEmpty ? numbersOf(panel, frames, theme) : [];
  return {
    isEmpty,
    frames: fields,
    numbers: numbers.map(({ display }) => [display.title ?? panel.title, display.numeric]),
    text: elementOf(panel).innerText,
    faults: faultsOf(panel, frames),
  };
}

let root;
document.documentElement.style.overflow = document.body.style.overflow = "hidden";

// Gives each panel's content as JSON, which crosses to the test far faster than objects do.
window.draw = async (json, mode) => {
  const panels = JSON.parse(json);
  const theme = data.createTheme({ colors: { mode } });
  const frames = await Promise.all(panels.map((one) => (one.type === "text" ? [] : framesOf(one, theme))));
  root?.unmount();
  root = createRoot(document.querySelector("main"));
  const show = async (content) => {
    root.render(<data.ThemeContext value={theme}><ui.GlobalStyles />{content}</data.ThemeContext>);
    for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
  };
  await show();
  await Promise.all([400, 500].map((weight) => document.fonts.load(`${weight} 14px Inter`))); // Text is measured.
  await show(panels.map((panel, at) => <Panel key={panel.id} {...{ panel, theme }} frames={frames[at]} />));
  // A table makes room for its scroll bar a moment after it is drawn.
  for (let waits = 0; waits < 6 && panels.some((panel, at) => faultsOf(panel, frames[at]).length); waits++) {
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
  return JSON.stringify(panels.map((panel, at) => contentOf(panel, frames[at], theme)));
};
