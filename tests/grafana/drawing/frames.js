// From a panel's replies to the frames that it draws, by Grafana's own code.
import * as data from "@grafana/data";
import { lastValueFrom } from "rxjs";
import { transformV2 } from "./node_modules/@grafana/prometheus/dist/esm/result_transformer.mjs";

data.standardTransformersRegistry.setInit(() =>
  Object.entries(data.standardTransformers)
    .filter(([key]) => key !== "seriesToColumnsTransformer") // An old name of another one.
    .map(([, one]) => ({ id: one.id, name: one.name, transformation: async () => one })),
);

// The server's panel plugins declare these. Here each setting that the panel has is passed on as it is.
function settingsOf({ defaults: { custom = {}, ...standard }, overrides }) {
  const overridden = overrides.flatMap((one) => one.properties.map(({ id }) => id));
  const ids = new Set([...Object.keys(standard), ...Object.keys(custom).map((id) => `custom.${id}`), ...overridden]);
  return new data.FieldConfigOptionsRegistry(() =>
    [...ids].map((id) => ({
      id,
      name: id,
      path: id.replace("custom.", ""),
      isCustom: id.startsWith("custom."),
      process: (value) => value,
      shouldApply: (field) => field.type === "number" || !["unit", "decimals", "min", "max"].includes(id),
    })),
  );
}

export async function framesOf(panel, theme) {
  let frames = panel.replies.map((reply) => data.createDataFrame(reply));
  if (panel.datasource.type === "prometheus") frames = transformV2({ data: frames }, panel, {}).data;
  const steps = panel.transformations ?? [];
  steps.forEach(({ id }) => data.standardTransformersRegistry.get(id)); // Grafana skips an unknown one.
  frames = data.applyFieldOverrides({
    data: await lastValueFrom(data.transformDataFrame(steps, frames)),
    fieldConfig: panel.fieldConfig,
    fieldConfigRegistry: settingsOf(panel.fieldConfig),
    replaceVariables: (text) => text,
    theme,
    timeZone: "utc",
  });
  data.cacheFieldDisplayNames(frames);
  return frames;
}

export function numbersOf({ options, fieldConfig }, frames, theme) {
  const { reduceOptions } = options;
  return data.getFieldDisplayValues({ data: frames, reduceOptions, fieldConfig, theme, replaceVariables: (text) => text });
}
