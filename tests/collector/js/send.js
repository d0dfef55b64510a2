// node send.js SIGNAL PROTOCOL COMPRESSION URL sends a little of one signal through the official
// exporter, and prints what the exporter reports. The service is named for the way that it came.
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, diag, trace } from "@opentelemetry/api";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchLogRecordProcessor, LoggerProvider } from "@opentelemetry/sdk-logs";
import { MeterProvider, PeriodicExportingMetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";

const [signal, protocol, compression, url] = process.argv.slice(2);
const resource = resourceFromAttributes({ "service.name": `${protocol} ${compression}` });
const remote = { traceId: "ab".repeat(16), spanId: "cd".repeat(8), traceFlags: 1 };
const values = {
  words: ["a", "é😀"],
  vector: [0.5, -1.25],
  largest: Number.MAX_SAFE_INTEGER,
  negative: -(2 ** 40),
  huge: 1e21,
  cut: "half 😀".slice(0, -1),
};

async function sendTraces(exporter) {
  const spanProcessors = [new BatchSpanProcessor(exporter)];
  const provider = new BasicTracerProvider({ resource, spanProcessors });
  const span = provider.getTracer("shop", "1.2").startSpan("lookup", {
    kind: SpanKind.CLIENT,
    attributes: values,
    links: [{ context: remote, attributes: { why: "retry" } }],
    startTime: [1_760_000_000, 123_456_789],
  });
  span.addEvent("tried", { attempt: 2 }, [1_760_000_000, 999_999_999]);
  span.setStatus({ code: SpanStatusCode.ERROR, message: "no such order" });
  span.end([1_760_000_001, 1]);
  await provider.shutdown();
}

async function sendLogs(exporter) {
  const processors = [new BatchLogRecordProcessor({ exporter })];
  const provider = new LoggerProvider({ resource, processors });
  provider.getLogger("shop").emit({
    eventName: "order.seen",
    timestamp: [1_760_000_000, 123_456_789],
    severityNumber: 9,
    body: { items: [{ raw: new Uint8Array([0, 255]), ok: true }] },
    attributes: values,
    context: trace.setSpanContext(ROOT_CONTEXT, remote),
  });
  await provider.shutdown();
}

async function sendMetrics(exporter) {
  const readers = [new PeriodicExportingMetricReader({ exporter })];
  const provider = new MeterProvider({ resource, readers });
  provider.getMeter("shop").createHistogram("tokens").record(113);
  await provider.shutdown();
}

const [packageName, className, send] = {
  traces: ["trace", "OTLPTraceExporter", sendTraces],
  logs: ["logs", "OTLPLogExporter", sendLogs],
  metrics: ["metrics", "OTLPMetricExporter", sendMetrics],
}[signal];
const module = await import(`@opentelemetry/exporter-${packageName}-otlp-${protocol}`);
const exporter = new module[className]({ url, compression });
const results = [];
const exportBatch = exporter.export.bind(exporter);
exporter.export = (batch, done) =>
  exportBatch(batch, (result) => {
    results.push(result.code === 0 ? "success" : String(result.error));
    done(result);
  });
// An exporter only logs an answer that it cannot read.
const complain = (...words) => console.error(...words);
diag.setLogger({ error: complain, warn: complain, info() {}, debug() {}, verbose() {} });

await send(exporter);
console.log(results.join());
