-- For wrk: new calls, in turn a read, a mail and a payment, spread over tasks that have been declared.
local calls = {
  '"tool":"read_order","args":{"order":"%s"}',
  '"tool":"send_mail","args":{"to":"desk@corp.example","body":"Order %s has been shipped."}',
  '"tool":"refund","args":{"order":"%s","amount":12.5}',
}
local made, start, prefix, tasks = 0

function init(args)
  start = "POST /v1/events HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    .. "Authorization: Bearer " .. args[1] .. "\r\nContent-Length: "
  prefix, tasks = args[2], tonumber(args[3])
end

function request()
  made = made + 1
  local call = calls[made % #calls + 1]:format(prefix .. "/" .. made)
  local body = ('{"type":"call","task":"%s-%d","id":"c%d",%s}'):format(prefix, made % tasks, made, call)
  return start .. #body .. "\r\n\r\n" .. body
end

function done(summary, latency)
  local errors = summary.errors
  io.write(('\n{"requests":%d,"seconds":%f,"errors":%d,"p50":%f,"p99":%f}'):format(
    summary.requests, summary.duration / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
